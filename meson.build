project('warplab', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=0.61',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=release', 'debug=true'])

if host_machine.system() != 'linux'
  error('warplab runs only on Linux. On Windows use WSL2, and elsewhere a virtual machine.')
endif

cc = meson.get_compiler('c')
fs = import('fs')
add_project_arguments('-D_GNU_SOURCE', '-DWARPLAB_VERSION="@0@"'.format(meson.project_version()),
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wformat=2', '-Wundef', '-Wvla',
  '-Wwrite-strings', '-Wno-format-nonliteral', '-Wno-missing-field-initializers',
  cc.get_supported_arguments('-Wno-format-truncation'),
  language: 'c')

system = [dependency('openmp'), dependency('threads'), cc.find_library('m'),
  cc.find_library('dl', required: false), cc.find_library('csv', has_headers: 'csv.h')]
curses = dependency('ncursesw')

cuda_include = ''
if not get_option('cuda').disabled()
  search = run_command(find_program('scripts/find-cuda'), get_option('toolkit_include'), check: true)
  cuda_include = search.stdout().strip()
  foreach sentence : search.stderr().split('\n')
    if sentence != ''
      message(sentence)
    endif
  endforeach
endif
has_cuda = get_option('cuda').require(cuda_include != '',
  error_message: 'no usable CUDA headers were found; set CUDA_HOME or -Dtoolkit_include').allowed()
cuda_headers = declare_dependency()
if has_cuda
  # -isystem comes before /usr/include, which may hold another cuda.h, and must not name it.
  cuda_headers = declare_dependency(compile_args: ['-DWARPLAB_CUDA_INCLUDE="@0@"'.format(cuda_include),
    cuda_include == '/usr/include' ? [] : '-isystem' + cuda_include])
endif

top = include_directories('.')
embedded = custom_target('embedded', output: 'embedded_files.c', build_always_stale: true,
  command: [find_program('scripts/embed'), meson.project_source_root(), '@OUTPUT@'])

sources = []
foreach folder : ['lab', 'kernels', 'views', 'export', 'tui', 'cli']
  subdir(folder)
endforeach
core_library = static_library('core', sources, embedded, link_whole: cuda_library,
  dependencies: system)
# Emulated kernels, emulated programs and loaded experiments call back into the program.
core = declare_dependency(link_whole: core_library, include_directories: top, dependencies: system,
  link_args: ['-Wl,--export-dynamic-symbol=wl_*', '-Wl,--export-dynamic-symbol=emulator_*',
    '-Wl,--export-dynamic-symbol=__tsan_*', '-Wl,--export-dynamic-symbol=cuda[A-Z]*',
    '-Wl,--export-dynamic-symbol=__wrap_*'])

tui_library = static_library('tui', tui_sources, dependencies: [system, curses])
warplab = executable('warplab', cli_sources, link_with: tui_library, dependencies: [core, curses],
  install: true)

subdir('scripts/packaging')

cmocka = dependency('cmocka', required: get_option('tests'))
if cmocka.found()
  subdir('tests')
endif
