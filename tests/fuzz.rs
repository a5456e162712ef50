//! Seeded fuzzing of the readers: whatever the bytes, they answer with a value or a message, and never panic.
//! The long tests go on with a hundred times as many cases.

use std::time::Duration;

use gasbox::{
    Engine, Overrides, Scene,
    formats::AtomTable,
    run::{Checkpoint, Session, Source},
    units::{Quantity, Units},
};
use pollster::block_on;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

use crate::{
    rig::Folder,
    starts::{DATA, DUMP, SHEET, SPH, XYZ},
};

const WORDS: [&str; 26] = [
    "NaN",
    "inf",
    "-",
    "0",
    "1e999",
    "1e-999",
    "99999999999999999999",
    "e",
    ",",
    ";",
    "\"",
    "=",
    ":",
    "/",
    "^2",
    "\n",
    "\r",
    " ",
    "\u{a0}",
    "µ",
    "°",
    "\u{feff}",
    "(",
    "×10^",
    "R:255",
    "\0",
];

/// A few changes: a word put in, a stretch cut out or doubled, or a byte changed.
fn mutated(sample: &[u8], rng: &mut ChaCha8Rng) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..rng.random_range(1..4) {
        let from = rng.random_range(0..=bytes.len());
        let to = (from + rng.random_range(0..6)).min(bytes.len());
        let new = match rng.random_range(0..4) {
            0 => Vec::new(),
            1 => bytes[from..to].repeat(2),
            2 => vec![rng.random()],
            _ => WORDS.choose(rng).unwrap().as_bytes().to_vec(),
        };
        bytes.splice(from..to, new);
    }
    bytes
}

pub fn quantities(cases: u64) {
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let samples = [
        ("3.1e-4 µm", Quantity::Length),
        ("-9.8 m/s^2", Quantity::Acceleration),
        ("25 °C", Quantity::Temperature),
        ("1.5 × 10^3 /ps", Quantity::Rate),
    ];
    for _ in 0..cases {
        let (sample, quantity) = samples.choose(rng).unwrap();
        let text = String::from_utf8_lossy(&mutated(sample.as_bytes(), rng)).into_owned();
        assert!(
            Units::Si.parse(&text, *quantity).map_or(true, |value| value.is_finite() && !text.contains(',')),
            "{text}"
        );
        _ = format!("key={text}..{text}:3").parse::<gasbox::sweep::Variation>();
    }
}

pub fn starts(cases: u64) {
    let (rng, mut accepted) = (&mut ChaCha8Rng::seed_from_u64(2), 0);
    let folder = Folder::new();
    crate::cli::json(&["run", "fluid", "--atoms", "20", "--until", "0", "--trajectory", &folder.path("a.gsd")]);
    let gsd = std::fs::read(folder.path("a.gsd")).unwrap();
    let other = |sample: &[u8], ending, rng: &mut ChaCha8Rng| {
        AtomTable::from_file(std::io::Cursor::new(mutated(sample, rng)), ending, Some(Units::Reduced), None)
    };
    for _ in 0..cases {
        for table in [
            AtomTable::from_xyz(&mutated(XYZ.as_bytes(), rng)[..], None, None),
            AtomTable::from_csv(&mutated(SHEET.as_bytes(), rng)[..], Units::Si),
            other(DUMP.as_bytes(), "dump", rng),
            other(DATA.as_bytes(), "data", rng),
            other(SPH.as_bytes(), "sph", rng),
            other(&gsd, "gsd", rng),
        ] {
            let text =
                if table.as_ref().is_ok_and(|table| table.container.is_some()) { "" } else { "box.size = '10 nm'" };
            if let Ok(start) =
                table.and_then(|table| Scene::parse_with(text, "fuzz", &Overrides::default(), Some(table))?.start())
            {
                assert!(start.atoms.iter().all(|atom| atom.velocity.is_finite() && atom.position.is_finite()));
                accepted += 1;
            }
        }
    }
    assert!(accepted > cases / 20);
}

/// The checksum is set right after each change, or none would get past it.
pub fn checkpoints(cases: &[u64]) {
    let (whole, mut resumed, mut panicked) = (include_bytes!("stored/version-1-cpu.gasbox"), 0, Vec::new());
    for &case in cases {
        let (rng, mut body) = (&mut ChaCha8Rng::seed_from_u64(case), whole[24..].to_vec());
        for _ in 0..rng.random_range(1..4) {
            // The state comes first, and the samples, which are most of the file, after it.
            let place = (rng.random::<f64>().powi(3) * body.len() as f64) as usize;
            body[place] = *[0, 1, 0x7f, 0xff, body[place].wrapping_add(1), rng.random()].choose(rng).unwrap();
        }
        let bytes = [&whole[..20], &crc32fast::hash(&body).to_le_bytes(), &body].concat();
        let go_on = async || {
            let mut session =
                Session::new(Source::Checkpoint(Box::new(Checkpoint::from_reader(&bytes[..])?)), Engine::Cpu).await?;
            session.summary().await?;
            let soon = session.simulation.time() + 0.2;
            session.simulation.advance_within(soon, Duration::from_millis(20)).await
        };
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| block_on(go_on())));
        match outcome {
            Ok(outcome) => resumed += usize::from(outcome.is_ok()),
            Err(_) => panicked.push(case),
        }
    }
    assert!(panicked.is_empty() && resumed > cases.len() / 20, "these cases panicked: {panicked:?}");
}

#[test]
fn of_quantities() {
    quantities(30_000);
}

#[test]
fn of_starts() {
    starts(10_000);
}

#[test]
fn of_checkpoints() {
    // The long test found the later ones.
    checkpoints(&Vec::from_iter((0..1000).chain([44_283, 84_615])));
}
