"""What was run, in two sentences."""

from ...experiments.results import Results


def summary(results: Results) -> str:
    manifest = results.manifest
    schedule = manifest.schedule

    runs = f"{schedule['replicates']:,} independent runs"
    if manifest.swept:
        runs += f" of each of {len(manifest.cells):,} cells"
    population = "a population"
    if "population" not in manifest.swept:
        population += f" of {schedule['population']:,} individuals"
    duration = f"{manifest.generations:,} generations"
    if schedule["stop_at_criterion"]:
        duration = f"at most {duration}"

    return f"{manifest.provenance['task_summary']} {runs}, each {population} evolved for {duration}.".strip()
