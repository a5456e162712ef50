//! The renderer, judged by its pixels.

use gasbox::{
    Engine,
    model::{SURFACES, Start},
    palette::DARK,
    render::{self, Camera, Picture, Renderer, Scenery, Shading, Trails},
    scene::Coloring,
};
use glam::{UVec2, Vec2, Vec3};
use pollster::block_on;

use crate::rig::*;

const SIZE: u32 = 400;

struct Image {
    pixels: Vec<[u8; 4]>,
    camera: Camera,
}

/// How a picture is taken.
#[derive(Clone, Copy)]
struct Shot {
    time: f64,
    coloring: Coloring,
    slab: f64,
    shading: Shading,
    /// With a glow for each surface, the box is drawn too.
    glow: Option<[f64; SURFACES]>,
}

const PLAIN: Shot = Shot { time: 0.0, coloring: Coloring::Species, slab: 1.0, shading: Shading::Plain, glow: None };

impl Image {
    fn of(start: &Start, engine: Engine, time: f64, coloring: Coloring) -> Self {
        Self::shot(start, engine, Shot { time, coloring, ..PLAIN })
    }

    /// The box from the front, with its trails.
    fn shot(start: &Start, engine: Engine, Shot { time, coloring, slab, glow, shading }: Shot) -> Self {
        let (mut simulation, mut trails, model) =
            (Trial::new(start, engine).simulation, Trails::default(), &start.model);
        trails.extend(simulation.take_corners());
        block_on(simulation.advance(time)).and_then(|()| block_on(simulation.read())).unwrap();
        trails.extend(simulation.take_corners());
        let sprites = &render::sprite_buffer(&GPU, start.atoms.len());
        simulation.pose(&GPU, sprites, 1.0);
        let mut camera = Camera::new(&model.container);
        (camera.yaw, camera.pitch) = (0.0, 0.0);
        let scenery =
            &mut glow.map_or_else(Scenery::default, |glow| Scenery::of(model, &DARK, camera.eye(1.0), 1.0, &glow));
        scenery.lines.extend(trails.lines(&model.container, time, 100.0, |_| Some(DARK.trail)));
        let (mut renderer, pixels) = (Renderer::new(&GPU), UVec2::splat(SIZE));
        renderer.draw(&Picture {
            model,
            sprites,
            scenery,
            camera: &camera,
            theme: &DARK,
            coloring,
            levels: &[],
            shading,
            slab,
            pixels,
            pixels_per_point: 1.0,
        });
        Self { pixels: block_on(renderer.read()).unwrap(), camera }
    }

    /// How much blue there is above the background's, in all or in the left half.
    fn light(&self, columns: u32) -> f64 {
        let own = self.pixels.chunks(SIZE as usize).flat_map(|row| &row[..columns as usize]);
        own.map(|pixel| f64::from(pixel[2]) - f64::from(DARK.background[2])).sum()
    }

    fn place(&self, point: [f32; 3]) -> Vec2 {
        self.camera.project(Vec3::from(point).as_dvec3(), Vec2::splat(SIZE as f32))
    }

    fn at(&self, point: [f32; 3]) -> [u8; 4] {
        let pixel = self.place(point).as_uvec2();
        self.pixels[(pixel.y * SIZE + pixel.x) as usize]
    }

    fn is_drawn(&self, point: [f32; 3]) -> bool {
        self.at(point)[..3] != DARK.background
    }
}

on_both_engines! {
    fn a_sphere_is_round_lit_and_as_large_as_it_should_be(engine) {
        let image = Image::of(&start(walled([10.0; 3]), [Ball { radius: 2.0, ..ball([4.0, 5.0, 5.0], [1.0, 0.0, 0.0]) }]), engine, 1.0, Coloring::Species);
        let radius = image.place([7.0, 5.0, 5.0]).distance(image.place([5.0; 3]));
        let area = image.pixels.iter().filter(|pixel| pixel[..3] != DARK.background).count() as f32;
        assert!(((area / std::f32::consts::PI).sqrt() - radius).abs() < 1.0);
        assert!(image.is_drawn([6.35, 6.35, 5.0]) && !image.is_drawn([6.5, 6.5, 5.0]));
        assert!(image.at([4.2, 6.0, 5.0])[2] > image.at([5.8, 4.0, 5.0])[2] + 50, "the light comes from the upper left");
    }

    fn the_nearer_sphere_hides_the_other_and_speed_sets_the_colour(engine) {
        for (fast_depth, slow_depth) in [(7.0, 3.0), (3.0, 7.0)] {
            let balls = [ball([5.0, 5.0, fast_depth], [1.0, 0.0, 0.0]), ball([5.0, 5.0, slow_depth], [0.0; 3])];
            let [red, _, blue, _] = Image::of(&start(walled([10.0; 3]), balls), engine, 0.0, Coloring::Speed).at([5.0; 3]);
            assert_eq!(red > blue, fast_depth > slow_depth);
        }
    }

    fn a_trail_reaches_its_corner_at_the_wall(engine) {
        let mut start = start(walled([10.0; 3]), [ball([5.5, 1.0, 5.0], [1.0, 1.0, 0.0])]);
        start.trails = vec![0];
        let image = Image::of(&start, engine, 8.0, Coloring::Speed);
        assert!([[7.5, 3.0, 5.0], [9.47, 5.0, 5.0], [7.5, 7.0, 5.0]].into_iter().all(|point| image.is_drawn(point)));
        assert!([[9.0, 5.0, 5.0], [9.8, 5.0, 5.0]].into_iter().all(|point| !image.is_drawn(point)));
    }

    fn a_trail_leaves_by_one_seam_and_returns_by_the_other(engine) {
        let mut start = start(periodic([10.0; 3]), [ball([7.0, 5.0, 5.0], [1.0, 0.0, 0.0])]);
        start.trails = vec![0];
        let image = Image::of(&start, engine, 6.0, Coloring::Speed);
        assert_eq!([1.0, 5.0, 9.0, 10.5].map(|x| image.is_drawn([x, 5.0, 5.0])), [true, false, true, false]);
    }
}

#[test]
fn a_sphere_off_the_axis_is_stretched_as_perspective_demands_and_its_edge_is_smooth() {
    let center = [8.5, 8.5, 8.5];
    let image =
        Image::shot(&start(walled([10.0; 3]), [Ball { radius: 1.4, ..ball(center, [0.0; 3]) }]), Engine::Cpu, PLAIN);
    // The outline is where rays from the eye graze the sphere.
    let (center, eye) = (Vec3::from(center.map(|x| x as f32)), image.camera.eye(1.0).as_vec3());
    let (along, distance) = ((center - eye).normalize(), center.distance(eye));
    let (a, b) = along.any_orthonormal_pair();
    let outline = |angle: f32, share: f32| {
        center + (a * angle.cos() + b * angle.sin()) * share * 1.4 * distance / (distance * distance - 1.96).sqrt()
    };
    for angle in (0..24).map(|k| k as f32 * 0.2618) {
        assert!(image.is_drawn(outline(angle, 0.97).into()) && !image.is_drawn(outline(angle, 1.04).into()));
    }
    let disk = Image::shot(
        &written("box.size=[10,10]\nball={position=[5,5],mass=1,radius=3}").start().unwrap(),
        Engine::Cpu,
        PLAIN,
    );
    assert!(disk.at([3.8, 6.5, 0.0])[2] > disk.at([6.2, 3.5, 0.0])[2] + 50, "a disk is lit like a sphere");
}

#[test]
fn shading_darkens_the_hollows_of_a_fluid_and_leaves_the_background_alone() {
    let start = scene("fluid", &[]).start().unwrap();
    let [plain, coarse, fine] = [Shading::Plain, Shading::Coarse, Shading::Fine]
        .map(|shading| Image::shot(&start, Engine::Cpu, Shot { shading, ..PLAIN }));
    for shaded in [coarse, fine] {
        let darkening =
            Vec::from_iter(plain.pixels.iter().zip(&shaded.pixels).map(|(a, b)| i32::from(a[2]) - i32::from(b[2])));
        assert!(darkening.iter().all(|&own| own >= 0) && darkening.iter().filter(|&&own| own > 40).count() > 3000);
        assert!(plain.pixels.iter().zip(&shaded.pixels).take(SIZE as usize).all(|(a, b)| a == b));
    }
}

#[test]
fn atoms_smaller_than_a_pixel_do_not_shimmer() {
    // All the atoms drift together by parts of a pixel. Drawn point by point, they would blink in and out.
    for (count, most) in [(1, 0.08), (60_000, 0.01)] {
        let gas = format!(
            "gas={{count={count},mass=1,radius=0.001,temperature=0,velocity=[1,0.3,0],region=[[2,2,2],[8,8,8]]}}"
        );
        let start = written(&format!("box.size=[10,10,10]\n{gas}")).start().unwrap();
        let lights =
            [0.0, 0.008, 0.016, 0.024].map(|time| Image::shot(&start, Engine::Cpu, Shot { time, ..PLAIN }).light(SIZE));
        assert!(lights.iter().all(|light| (light / lights[0] - 1.0).abs() < most && *light > 100.0), "{lights:?}");
    }
}

on_both_engines! {
    fn a_mist_shows_where_the_gas_is(engine) {
        let gas = "gas={count=60000,mass=1,radius=0.005,temperature=1,region=[[0,0,0],[4.5,10,10]]}";
        let image = Image::shot(&written(&format!("box.size=[10,10,10]\n{gas}")).start().unwrap(), engine, PLAIN);
        assert!(image.light(SIZE / 2) > 1e6 && image.light(SIZE) == image.light(SIZE / 2));
    }
}

#[test]
fn the_slab_cuts_away_the_gas_before_and_behind_it() {
    let start = start(
        walled([10.0; 3]),
        [ball([2.0, 5.0, 8.0], [0.0; 3]), ball([5.0; 3], [0.0; 3]), ball([8.0, 5.0, 2.0], [0.0; 3])],
    );
    let image = Image::shot(&start, Engine::Cpu, Shot { slab: 0.3, ..PLAIN });
    assert_eq!([[2.0, 5.0, 8.0], [5.0; 3], [8.0, 5.0, 2.0]].map(|point| image.is_drawn(point)), [false, true, false]);
}

#[test]
fn walls_are_see_through_and_show_their_heat_and_their_hits() {
    let walls = "wall=[{side='x-',temperature=2},{side='x+',temperature=0.5},{side='z+',temperature=2}]";
    let start =
        written(&format!("box.size=[10,10,10]\nball={{position=[5,5,5],mass=1,radius=1}}\n{walls}")).start().unwrap();
    let shot = |glow| Image::shot(&start, Engine::Cpu, Shot { glow, ..PLAIN });
    let (bare, calm, struck) = (shot(None), shot(Some([0.0; SURFACES])), shot(Some([1.0; SURFACES])));
    let ([hot, cold], floor) = ([0.0, 10.0].map(|x| calm.at([x, 5.0, 5.0])), [5.0, 0.0, 5.0]);
    assert!(hot[0] > hot[2] + 20 && cold[2] > cold[0] + 20, "{hot:?} {cold:?}");
    assert!(struck.at(floor)[1] > calm.at(floor)[1] + 30);
    assert!((0..3).all(|channel| bare.at([5.0; 3])[channel].abs_diff(calm.at([5.0; 3])[channel]) < 20));
}

#[test]
fn a_piston_that_moves_far_out_stays_in_view() {
    let (first, pixels) = (walled([5.0; 3]), glam::Vec2::new(800.0, 450.0));
    let (mut camera, grown) = (Camera::new(&first), walled([60.0, 5.0, 5.0]));
    camera.take_in(&grown);
    for corner in [grown.origin, grown.size].map(|corner| camera.project(corner, pixels)) {
        assert!(corner.min_element() > 0.0 && corner.cmplt(pixels).all(), "{corner}");
    }
}
