foreach room : ['base', 'model', 'matrix', 'device', 'cuda', 'emulator', 'estimate', 'series', 'registry',
  'program', 'engine', 'worker']
  subdir(room)
endforeach
