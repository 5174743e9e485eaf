foreach room : ['base', 'model', 'matrix', 'device', 'cuda', 'emulator', 'series', 'registry',
  'engine', 'worker']
  subdir(room)
endforeach
