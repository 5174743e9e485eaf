test_env = environment({
  'WARPLAB': warplab.full_path(),
  'WARPLAB_ROOT': meson.project_source_root(),
  'WARPLAB_BUILD': meson.project_build_root(),
  'WARPLAB_TEST_CUDA': has_cuda.to_string(), # then NVRTC must work
  'XDG_CACHE_HOME': meson.current_build_dir() / 'cache',
  'XDG_STATE_HOME': meson.current_build_dir() / 'state',
  'OMP_WAIT_POLICY': 'passive',
  'WARPLAB_COMPILE_JOBS': '1', # no compiling ahead, but where a test asks for it
  'PYTHONDONTWRITEBYTECODE': '1',
})
needs = [warplab]
if has_cuda
  subdir('stand-in')
  # Not the libraries, or meson would put them on every test's library path, before a real one.
  needs += custom_target(output: 'stand-in.built', depends: stand_ins, command: ['touch', '@OUTPUT@'])
endif
needs += executable('estimate', 'accuracy/estimate.c', dependencies: core)
needs += executable('program_driver', 'programs/driver.c', dependencies: core)
support = static_library('support',
  files('support/desk.c', 'support/lab.c', 'support/rig.c', 'support/rows.c'),
  include_directories: top, dependencies: [cmocka, curses])

# Every *_test.c and *_test.py is a suite, so none can be forgotten. After adding one, run
# `meson setup --reconfigure build`.
list_suites = 'cd "$MESON_SOURCE_ROOT/tests" && for file in *_test.$0; do echo "${file%_test.*}"; done'
c_suites = run_command('sh', '-c', list_suites, 'c', check: true).stdout().split()
# CI has no time to run these again under the sanitizers.
long_suites = ['client', 'lesson', 'variants']
# These start early, so that no core waits for one of them at the end.
slow_suites = long_suites + ['accuracy', 'course', 'driver', 'keys', 'program', 'screen']
foreach name : c_suites
  test(name, executable(name + '_test', name + '_test.c', link_with: [support, tui_library],
      dependencies: [core, cmocka, curses]),
    env: test_env, depends: needs, timeout: 600,
    suite: name in long_suites ? ['c', 'long'] : 'c', priority: (name in slow_suites).to_int())
endforeach

program_suites = run_command('sh', '-c', list_suites, 'py', check: true).stdout().split()
python = find_program('python3')
foreach name : program_suites
  test(name, python, args: files(name + '_test.py'), env: test_env, depends: needs, timeout: 600,
    suite: 'program', is_parallel: name != 'calibrate',
    priority: (name in slow_suites).to_int() + 2 * (name == 'calibrate').to_int())
endforeach

# Romberg's peer in `warplab bench`, for the cards of this machine: ninja -C build tests/cub_peer
nvcc = find_program('nvcc', required: false)
if has_cuda and nvcc.found()
  custom_target(output: 'cub_peer', input: 'cub_peer.cu',
    command: [nvcc, '-O3', '-std=c++17', '-arch=native', '@INPUT@', '-o', '@OUTPUT@'])
endif
