install_data('../README.md', '../CHANGELOG.md', '../LICENSE', install_dir: get_option('datadir') / 'doc/cltape')
install_subdir('../docs', install_dir: get_option('datadir') / 'doc/cltape')

# These are made from --help, so a cross build has none.
if meson.can_run_host_binaries()
  custom_target('man_pages', output: 'man1',
    command: [python, '-B', files('man_pages.py'), cltape, files('cltape.1.in'), '@OUTPUT@'],
    depends: cltape_replay, depend_files: 'help_text.py', install: true, install_dir: get_option('mandir'))
  custom_target('completions', output: ['cltape', '_cltape'],
    command: [python, '-B', files('completions.py'), cltape, '@OUTPUT@'],
    depends: cltape_replay, depend_files: 'help_text.py', install: true,
    install_dir: [get_option('datadir') / 'bash-completion/completions', get_option('datadir') / 'zsh/site-functions'])
endif
