//! `gasbox check`: tests the adapter, and shows what was found.

use gasbox::{
    Finding, Gpu, Result, Test, Tuning, Verdict,
    units::{grouped, significant},
};
use pollster::block_on;

use super::{Outcome, table::Table};

pub fn check(json: bool) -> Result<Outcome> {
    let verdict = block_on(async { Gpu::open().await?.examine().await })?;
    Ok(Outcome { success: verdict.passed, ..Outcome::either(json, &verdict, || text(&verdict)) })
}

fn text(verdict: &Verdict) -> String {
    let mut findings = Table::headed("<<><", ["gas", "compared with", "collisions", "found", ""]);
    verdict.findings.iter().for_each(|finding| findings.row(cells(finding)));
    let (adapter, driver, seconds) = (&verdict.adapter, &verdict.driver, significant(verdict.seconds, 2));
    let end = match &verdict.fault {
        Some(fault) => format!("The adapter FAILED: {fault}.\nRuns will use the CPU engine.\n"),
        None => format!("{}\nThe adapter passed, in {seconds} s.\n", speeds(verdict)),
    };
    format!("{adapter}, on {driver}\n\n{findings}\n{end}")
}

fn cells(&Finding { ref gas, test, collisions, found, limit, passed, .. }: &Finding) -> [String; 5] {
    let (name, found) = match test {
        Test::CpuEngine => ("the CPU engine", format!("{found} differences")),
        Test::SerialLoop => ("one collision at a time", format!("{found} differences")),
        Test::Drift => ("constant energy", format!("drift {found:.1e}, of {limit:.1e} allowed")),
    };
    [gas.clone(), name.into(), grouped(collisions), found, if passed { "pass" } else { "FAIL" }.into()]
}

fn speeds(verdict: &Verdict) -> String {
    let mut table = Table::headed(">", ["atoms", "packing", "GPU engine", "CPU engine", "faster"]);
    for speed in &verdict.speeds {
        let [gpu, cpu] = [speed.gpu, speed.cpu].map(|rate| format!("{rate:.1e}"));
        let faster = if speed.gpu > speed.cpu { "GPU" } else { "CPU" };
        table.row([grouped(speed.atoms as u64), significant(speed.packing, 1), gpu, cpu, faster.into()]);
    }
    let Tuning { group, team, .. } = verdict.tuning;
    let teams = if team > 1 { format!("up to {team} threads") } else { "one thread".into() };
    format!(
        "Collisions a second, by which `auto` chooses\n{table}  It is fastest with workgroups of {group}, and {teams} for each atom.\n"
    )
}
