harness_sources += files(
  'console.c',
  'interrupt.c',
  'json.c',
  'markup.c',
  'names.c',
  'prose.c',
  'sheet.c',
  'text.c',
)
