use gasbox::{Engine, Overrides, Scene, Simulation};

fn main() -> gasbox::Result<()> {
    pollster::block_on(async {
        let cold = Overrides { set: vec!["gas.0.temperature=77 K".into()], ..Default::default() };
        let scene = Scene::load("helium", &cold)?;

        // Step it yourself...
        let mut simulation = Simulation::new(&scene, Engine::Auto).await?;
        simulation.advance(100e-12).await?;
        println!("after 100 ps, atom 0 is at {} m", simulation.atoms().await?[0].position);

        // ...or have a whole run measured.
        let mut simulation = Simulation::new(&scene, Engine::Auto).await?;
        let summary = gasbox::run(&scene, &mut simulation, |_| {}).await?;
        if let Some(pressure) = summary.pressure {
            println!("{:.0} ± {:.0} Pa, and theory says {:.0?}", pressure.value, pressure.error, pressure.theory);
        }
        Ok(())
    })
}
