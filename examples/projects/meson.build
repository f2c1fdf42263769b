project('product', 'c')

plugin = dependency('polly').get_variable('plugin').replace('\\ ', ' ')
executable('product', '../tutorial/matmul.c', c_args: '-fpass-plugin=' + plugin)
