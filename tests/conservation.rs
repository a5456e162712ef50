//! Energy and momentum over 1,000 collisions an atom. `Trial::at` holds the limits.

use crate::rig::*;

fn conserves(settings: &[&str], engine: gasbox::Engine) {
    let scene = scene("fluid", settings);
    let mut trial = Trial::new(&scene.start().unwrap(), engine);
    let mut time = 0.0;
    while 2 * trial.at(time).hits().0 < 1000 * scene.model().atoms() as u64 {
        time += 50.0 * scene.flight_time();
    }
}

on_both_engines! {
    fn equal_spheres_in_a_periodic_box(engine) {
        conserves(&["gas.0.count=108"], engine);
    }

    fn a_mixture_between_walls(engine) {
        let heavy = "gas.1={count=40,mass=9.98,radius=0.7,temperature=1}";
        conserves(&["gas.0.count=60", heavy, "box.packing=0.2", "box.boundary=walls"], engine);
    }

    fn a_thin_periodic_mixture(engine) {
        let light = "gas.1={count=50,mass=0.013,radius=0.4,temperature=1}";
        conserves(&["gas.0.count=50", light, "box.packing=0.07"], engine);
    }
}
