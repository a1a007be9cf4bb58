format: jb-book
root: book/welcome
parts:
  - caption: Before you start
    chapters:
      - file: book/how-to-run
      - file: book/notation
  - caption: I. Why unlabelled data saves labels
    chapters:
      - file: notebooks/02_finite_classes
  - caption: II. What pre-training buys
    chapters:
      - file: notebooks/08_bert_from_scratch
      - file: notebooks/09_mrpc
  - caption: Look-up
    chapters:
      - file: book/errata
      - file: book/bibliography
  - caption: Reference
    chapters:
      - file: book/reference/commands
      - file: book/reference/api
      - file: book/reference/data
      - file: book/reference/record
      - file: book/reference/speed
      - file: book/reference/limits
      - file: book/reference/contributing
