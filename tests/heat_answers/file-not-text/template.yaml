heat_template_version: wallaby
outputs:
  blob: {value: {get_file: blob.bin}}
