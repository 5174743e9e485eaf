test_env = environment({
  'WARPLAB': warplab.full_path(),
  'WARPLAB_ROOT': meson.project_source_root(),
  'WARPLAB_BUILD': meson.project_build_root(),
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
  'XDG_STATE_HOME': meson.current_build_dir() / 'state',
  'OMP_WAIT_POLICY': 'passive',
  'PYTHONDONTWRITEBYTECODE': '1',
})
needs = [warplab]
if has_cuda
  subdir('stand-in')
  # Not the library itself, or meson would put it on every test's library path, before a real one.
  needs += custom_target(output: 'stand-in.built', depends: stand_in, command: ['touch', '@OUTPUT@'])
endif
support = run_command('sh', '-c', 'find support -name "*.c" | sort', check: false).stdout().split()

foreach file : run_command('sh', '-c', 'ls *_test.c', check: false).stdout().split()
  name = file.replace('_test.c', '')
  test(name, executable(name + '_test', file, support, link_with: tui_library,
      dependencies: [core, cmocka, curses, cuda_headers]),
    env: test_env, depends: needs, timeout: 600, suite: 'c')
endforeach

python = find_program('python3')
foreach file : run_command('sh', '-c', 'ls *_test.py', check: false).stdout().split()
  test(file.replace('_test.py', ''), python, args: files(file), env: test_env, depends: needs,
    timeout: 600, suite: 'program')
endforeach

# Romberg's peer in `warplab bench`, for the cards of this machine: ninja -C build tests/cub_peer
if has_cuda and nvcc.found()
  custom_target(output: 'cub_peer', input: 'cub_peer.cu',
    command: [nvcc, '-O3', '-std=c++17', '-arch=native', '@INPUT@', '-o', '@OUTPUT@'])
endif
