# A made-up history that comes in the image. To load your own, see docs/deploy.md.
sources:
  - /usr/share/mergehouse/demo.jsonl
