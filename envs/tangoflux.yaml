# TangoFlux pins torch 2.4, transformers 4.44 and diffusers 0.30. It is licensed for research only.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - git
  - pip
  - pip:
      - scipy>=1.14
      - tangoflux @ git+https://github.com/declare-lab/TangoFlux@164420faa2b3f8a28bb013ccde7006422a616fc7
