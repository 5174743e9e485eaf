foreach room : ['base', 'model', 'matrix', 'device', 'cuda', 'emulator', 'estimate', 'series', 'registry',
  'engine', 'worker']
  subdir(room)
endforeach
