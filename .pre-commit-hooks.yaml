- id: moot-adr-check
  name: Check the premises of decision records
  entry: moot adr check
  language: python
  always_run: true
  pass_filenames: false
