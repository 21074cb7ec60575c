# The stimuli, scales and anchors of Siedenburg & Saitis 2023 (arXiv:2304.07830), after Reymore, Noble,
# Saitis, Traube & Wallmark 2023. The prompts follow that paper's structure; the wording is not the paper's.
items: [bass clarinet, cello, flute, oboe, trombone, trumpet, vibraphone, violin]
levels: [low, mid, high]
range: [1, 5]
anchors:
  1: does not describe at all
  3: describes moderately well
  5: describes extremely well
scales:
  - deep, thick, heavy
  - smooth, singing, sweet
  - projecting, commanding, powerful
  - nasal, buzzy, pinched
  - shrill, harsh, noisy
  - percussive (sharp beginning)
  - pure, clear, clean
  - brassy, metallic
  - raspy, grainy, gravelly
  - ringing, long decay
  - sparkling, brilliant, bright
  - airy, breathy
  - resonant, vibrant
  - hollow
  - woody
  - muted, veiled
  - sustained, even
  - open
  - focused, compact
  - watery, fluid
prompts:
  matrix: |
    Think of the sound of a single note played on the {item}, in each of its registers: {levels}.
    How well does each description below fit that sound? Use whole numbers from {low} to {high}. {anchors}
    Reply with a table of one row per description and one column per register.

    {scales}
  single: |
    Think of the sound of a single note played on the {item} in its {level} register.
    How well does "{scale}" fit that sound? Use a whole number from {low} to {high}. {anchors}
    Reply with the number alone.
