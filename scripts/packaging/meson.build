# What is installed beside the program. It needs none of these to run.
source = meson.project_source_root()
documents = get_option('datadir') / 'doc' / 'warplab'

install_headers(source / 'lab' / 'warplab.h')
install_data(source / 'README.md', source / 'LICENSE', install_dir: documents)
install_subdir(source / 'docs', install_dir: documents)
install_subdir(source / 'examples', install_dir: get_option('datadir') / 'warplab')
install_data('warplab.bash', rename: 'warplab',
  install_dir: get_option('datadir') / 'bash-completion' / 'completions')

if meson.can_run_host_binaries()
  custom_target('man', input: 'warplab.1.in', output: 'warplab.1', capture: true,
    command: [find_program('manual'), warplab, '@INPUT@'],
    install: true, install_dir: get_option('mandir') / 'man1')
endif
