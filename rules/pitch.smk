from earmark.files import stamp
from earmark.plan.pitch import RECEIPT, weights_input

with mistakes_end_the_run():
    PITCH_WEIGHTS = {name: weights_input(name, analysis.pitch) for name, analysis in STUDY.range.items()}


rule fetch_crepe:
    """Put CREPE's published weights in the user's cache. Local, as compute nodes often have no network."""
    output:
        RECEIPT,
    log:
        "results/logs/fetch_crepe/{model}.log",
    wildcard_constraints:
        model="full|tiny",
    localrule: True
    conda:
        "../envs/audio.yaml"
    threads: 1
    resources:
        mem_mb=growing(500),
        runtime=growing(20),
    params:
        job=lambda w: job("fetch_crepe.py"),
    script:
        "../scripts/fetch_crepe.py"


rule track_pitch:
    """Track the pitch of one shard's clips with CREPE."""
    input:
        clips=lambda w: f"results/clips/{STUDY.range[w.name].clips}/shards/{w.shard}.parquet",
        weights=lambda w: PITCH_WEIGHTS[w.name],
    output:
        "results/range/{name}/shards/{shard}.pitch.parquet",
    log:
        "results/logs/track_pitch/{name}.{shard}.log",
    conda:
        "../envs/audio.yaml"
    threads: 1
    resources:
        mem_mb=growing(1800),
        runtime=growing(60),
    params:
        job=lambda w: job(
            "track_pitch.py",
            settings=(pitch := STUDY.range[w.name].pitch),
            weights=pitch.weights and stamp(pitch.weights),
        ),
    script:
        "../scripts/track_pitch.py"
