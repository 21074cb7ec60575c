from earmark.plan import tagging as tagging_plan

with mistakes_end_the_run():
    for analysis_name in STUDY.tagging:
        tagging_plan.check_tagging(STUDY, analysis_name)

SECTIONS["tagging"] += expand("results/tagging/{name}/data/section.json", name=STUDY.tagging)


rule fetch_tagger:
    """Get the weights, check them and convert an image model. Local, as compute nodes often have no network."""
    input:
        lambda w: tagging_plan.awaited_checkpoint(STUDY, w.name),
    output:
        directory(tagging_plan.NETWORK),
    log:
        "results/logs/fetch_tagger/{name}.log",
    localrule: True
    conda:
        "../envs/tagging.yaml"
    threads: 1
    resources:
        mem_mb=growing(1800),
        runtime=growing(30),
    params:
        job=lambda w: job("fetch_tagger.py", **tagging_plan.network_settings(STUDY, w.name)),
    script:
        "../scripts/fetch_tagger.py"


rule hear_shard:
    """Run the network over one shard's clips, window by window."""
    input:
        clips=lambda w: f"results/clips/{STUDY.tagging[w.name].clips}/shards/{w.shard}.parquet",
        network=tagging_plan.NETWORK,
    output:
        "results/tagging/{name}/shards/{shard}.parquet",
    log:
        "results/logs/hear_shard/{name}.{shard}.log",
    conda:
        "../envs/tagging.yaml"
    threads: 1
    resources:
        mem_mb=growing(1800),
        runtime=growing(120),
    params:
        job=lambda w: job("hear_shard.py", settings=tagging_plan.listening(STUDY, w.name)),
    script:
        "../scripts/hear_shard.py"


rule gather_embeddings:
    """One embedding for each clip, for the expressive range and for users' own work."""
    input:
        unpack(lambda w: tagging_plan.heard_files(STUDY, w.name)),
    output:
        tagging_plan.EMBEDDINGS,
    log:
        "results/logs/gather_embeddings/{name}.log",
    conda:
        "../envs/tables.yaml"
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(10),
    params:
        job=lambda w: job("gather_embeddings.py"),
    script:
        "../scripts/gather_embeddings.py"


rule train_head:
    """Cross-validate a head on the frozen embeddings, and save a checkpoint trained on all labelled clips."""
    input:
        unpack(lambda w: tagging_plan.heard_files(STUDY, w.name)),
        network=tagging_plan.NETWORK,
    output:
        **table_files("results/tagging/{name}", "folds"),
        checkpoint=directory(tagging_plan.CHECKPOINT),
        logits="results/tagging/{name}/data/held_out_logits.npy",
    log:
        "results/logs/train_head/{name}.log",
    conda:
        "../envs/tagging.yaml"
    threads: 1
    resources:
        mem_mb=growing(1800),
        runtime=growing(60),
    params:
        job=lambda w: job("train_head.py", truth=tagging_plan.truth_settings(STUDY, w.name), seed=STUDY.seed),
    script:
        "../scripts/train_head.py"


rule analyse_tags:
    """Top labels, the timeline, adherence to prompts, and scores against true labels."""
    input:
        unpack(lambda w: tagging_plan.heard_files(STUDY, w.name)),
        network=lambda w: tagging_plan.labelling_network(STUDY, w.name),
        held_out=lambda w: (
            expand(rules.train_head.output.logits, name=w.name) if STUDY.tagging[w.name].train else []
        ),
    output:
        **table_files("results/tagging/{name}", *tagging_plan.TABLES),
        probabilities="results/tagging/{name}/probabilities.parquet",
        facts="results/tagging/{name}/data/facts.json",
    log:
        "results/logs/analyse_tags/{name}.log",
    conda:
        "../envs/tagging.yaml"
    threads: 1
    resources:
        mem_mb=growing(1800),
        runtime=growing(20),
    params:
        job=lambda w: job("analyse_tags.py", settings=tagging_plan.scoring_settings(STUDY, w.name)),
    script:
        "../scripts/analyse_tags.py"


rule probe_tagger:
    """Tag the test sounds, and prepare the clips that the report shows."""
    input:
        catalogue=lambda w: tagging_plan.heard_files(STUDY, w.name)["catalogue"],
        network=lambda w: tagging_plan.labelling_network(STUDY, w.name),
        summary=rules.analyse_tags.output.summary_data,
        tags=rules.analyse_tags.output.tags_data,
    output:
        **table_files("results/tagging/{name}", "probes"),
        examples=directory("results/tagging/{name}/examples"),
    log:
        "results/logs/probe_tagger/{name}.log",
    conda:
        "../envs/tagging.yaml"
    threads: 1
    resources:
        mem_mb=growing(1800),
        runtime=growing(30),
    params:
        job=lambda w: job("probe_tagger.py", **tagging_plan.probe_settings(STUDY, w.name)),
    script:
        "../scripts/probe_tagger.py"


rule draw_tags:
    """Draw the figures, and put the findings into words."""
    input:
        tables=lambda w: tagging_plan.result_tables(STUDY, w.name),
        facts=rules.analyse_tags.output.facts,
        examples=rules.probe_tagger.output.examples,
        embeddings=rules.gather_embeddings.output,
    output:
        figures=directory("results/tagging/{name}/figures"),
        section="results/tagging/{name}/data/section.json",
    log:
        "results/logs/draw_tags/{name}.log",
    conda:
        "../envs/figures.yaml"
    threads: 1
    resources:
        mem_mb=growing(1500),
        runtime=growing(20),
    params:
        job=lambda w: job(
            "draw_tags.py", style=STUDY.figures, settings=tagging_plan.reported_settings(STUDY, w.name)
        ),
    script:
        "../scripts/draw_tags.py"
