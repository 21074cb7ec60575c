from earmark.plan.generate import RECEIPT, generator_job


rule generate_clips:
    """One model's missing clips. They go into store/, which a failed job leaves alone; the output is a receipt."""
    output:
        RECEIPT,
    log:
        "results/logs/generate_clips/{name}.{generator}.{round}.log",
    wildcard_constraints:
        generator=r"[a-z]+-[0-9a-f]+",
        round=r"\d+",
    conda:
        lambda wildcards: generator_job(STUDY, wildcards).environment
    threads: 1
    resources:
        gpu=lambda wildcards: generator_job(STUDY, wildcards).gpus,
        mem_mb=lambda wildcards, attempt: growing(generator_job(STUDY, wildcards).mem_mb)(wildcards, attempt),
        runtime=lambda wildcards, attempt: growing(generator_job(STUDY, wildcards).minutes)(
            wildcards, attempt
        ),
    params:
        job=lambda wildcards: job("generate_clips.py", order=generator_job(STUDY, wildcards).order),
    script:
        "../scripts/generate_clips.py"
