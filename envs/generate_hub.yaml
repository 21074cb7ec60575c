# conda picks the CUDA build of pytorch where it sees a GPU's driver. On a login node that has none,
# set CONDA_OVERRIDE_CUDA=12.9 (your nodes' version) while the environment is built.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - accelerate>=1
  - numpy>=2.0
  - pytorch>=2.6,<3
  - scipy>=1.14
  - transformers>=5
  - pip
  - pip:
      - diffusers>=0.44
      - torchsde>=0.2.6
