project('product', 'c', default_options: ['buildtype=release'])

plugin = dependency('polly').get_variable('plugin')
executable('product', '../tutorial/matmul.c', c_args: '-fpass-plugin=' + plugin)
