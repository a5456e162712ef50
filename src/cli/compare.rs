//! A comparison of the engines as text.

use gasbox::{
    Scene,
    compare::{Comparison, HitForHit},
    units::{Quantity, grouped, significant},
};

use super::{
    report::{self, Line},
    table::Table,
};

/// The most looks to list.
const LINES: usize = 10;

pub fn text(scene: &Scene, comparison: &Comparison) -> String {
    let Comparison { cpu, gpu, .. } = comparison;
    let [from, to] = [cpu.warm_up, cpu.time].map(|time| scene.units.show(time, Quantity::Time));
    let mut table = Table::headed("<<<<<", ["", "CPU", "GPU", "theory", ""]);
    for check in &comparison.checks {
        let find = |summary: &gasbox::Summary| summary.averages().into_iter().find(|average| average.0 == check.name);
        let cells = match (check.name, find(cpu), find(gpu)) {
            (_, Some((_, name, quantity, Some(a))), Some((.., Some(b)))) => {
                let [[a, theory, _], [b, ..]] = [a, b].map(|own| Line::of_average(&own, quantity).cells(scene.units));
                [name.into(), a, b, theory]
            }
            ("speeds", ..) => {
                let [a, b] = [cpu, gpu]
                    .map(|run| format!("{} samples", grouped(run.speeds.iter().map(|speeds| speeds.total()).sum())));
                ["speeds".into(), a, b, String::new()]
            }
            _ => [
                "energy drift".into(),
                significant(cpu.energy_drift, 2),
                significant(gpu.energy_drift, 2),
                String::new(),
            ],
        };
        let verdict =
            format!("{} ({})", if check.agree { "agree" } else { "DISAGREE" }, report::p_value(check.p_value));
        table.row(cells.into_iter().chain([verdict]));
    }
    for (a, b) in cpu.figures.iter().zip(&gpu.figures).filter(|(a, b)| a.name == b.name) {
        let [[measured, theory, _], [other, ..]] = [a, b].map(|own| Line::of_figure(own).cells(scene.units));
        table.row([report::printable(&a.name), measured, other, theory]);
    }
    table.row(["deepest overlap".into(), significant(cpu.max_overlap, 2), significant(gpu.max_overlap, 2)]);
    let [a, b] = [cpu, gpu].map(|run| significant(run.collisions_per_second, 3));
    table.row(["collisions per second".into(), a, b]);
    format!(
        "{}CPU engine against {}\n\n{}\nFrom time {from} to {to}\n{table}\nThe engines {}.\n",
        report::heading(scene),
        report::engine_name(gpu),
        hit_for_hit(scene, &comparison.hit_for_hit),
        if comparison.agree { "agree" } else { "DISAGREE" }
    )
}

fn hit_for_hit(scene: &Scene, stage: &HitForHit) -> String {
    let Some(last) = stage.looks.last() else { return String::new() };
    let time = |time| scene.units.show(time, Quantity::Time);
    let mut table = Table::headed(">>>>", ["time", "pair hits, CPU / GPU", "wall hits, CPU / GPU", "diameters apart"]);
    for look in stage.looks.iter().rev().step_by(stage.looks.len().div_ceil(LINES)).rev() {
        let [pairs, walls] =
            [look.pair_collisions, look.wall_collisions].map(|[a, b]| format!("{} / {}", grouped(a), grouped(b)));
        table.row([time(look.time), pairs, walls, format!("{:.1e}", look.separation)]);
    }
    let same = stage
        .looks
        .iter()
        .take_while(|look| {
            look.pair_collisions[0] == look.pair_collisions[1] && look.wall_collisions[0] == look.wall_collisions[1]
        })
        .last();
    let mut text = format!("Hit for hit\n{table}");
    if !stage.agree {
        return text + "  The engines part sooner than rounding can explain: they DISAGREE.\n";
    }
    if let Some(same) = same {
        let hits = grouped(same.pair_collisions[0] + same.wall_collisions[0]);
        text += &format!("  The counts are equal for {hits} hits, up to time {}.\n", time(same.time));
    }
    if last.astray > 0.0 {
        let growth = stage.growth_per_collision.map_or(String::new(), |growth| {
            format!(" {} times with each collision of an atom", significant(growth, 2))
        });
        text += &format!(
            "  Chaos magnifies rounding errors{growth}, and simultaneous hits may\n  be taken in another order, so the histories part. That is no fault.\n"
        );
    }
    text
}
