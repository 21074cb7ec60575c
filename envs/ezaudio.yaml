# EzAudio pins nothing, so these are versions of its time. ezaudio.post-deploy.sh clones its code.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - git
  - pip
  - pip:
      - accelerate==0.34.2
      - diffusers==0.30.0
      - torch==2.4.0
      - torchaudio==2.4.0
      - transformers==4.44.0
      - alias_free_torch
      - argbind
      - einops
      - ffmpy
      - flatten-dict
      - importlib_resources
      - julius
      - librosa
      - matplotlib
      - pandas
      - randomname
      - rich
      - scipy>=1.14
      - sentencepiece
      - tensorboard
      - torch_stoi
      - vector_quantize_pytorch
