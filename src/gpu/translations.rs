//! Translates the shaders as wgpu does for Metal and DirectX, which no test here can run on.

use std::{collections::BTreeMap, process::Command};

use naga::{
    Module,
    back::{hlsl, msl},
    valid::{Capabilities, ModuleInfo, ValidationFlags, Validator},
};

use super::shaders::{self, Variant};
use crate::render;

/// Variants with wells, rotors or both: each with none of the other switches, and with all that it can have.
const REAL_GASES: [u32; 6] = [0b0100_0000, 0b0111_1011, 0b1000_0000, 0b1011_1111, 0b1100_0000, 0b1101_0011];

/// A module with one entry point, and nothing that this does not use.
struct Shader {
    name: String,
    module: Module,
    info: ModuleInfo,
}

/// Every entry point of every variant, and those that draw.
fn shaders() -> Vec<Shader> {
    let variants = (0..64).chain(REAL_GASES).map(|bits| {
        let [walls, mixed, narrow, thin, parts, large, wells, rotors] = std::array::from_fn(|bit| bits >> bit & 1 == 1);
        (bits, Variant { group: if large { 256 } else { 64 }, walls, mixed, narrow, thin, parts, wells, rotors })
    });
    let stages = shaders::ALL.iter().enumerate().flat_map(|(k, stage)| {
        variants.clone().map(move |(bits, variant)| (format!("{k}-{bits}"), stage.wgsl(variant), Some(stage.name)))
    });
    let drawing =
        [render::SPHERES, render::MIST, render::LINES, render::FACES, render::SHADE, &render::paste_source(true)];
    let drawing = drawing.iter().enumerate().map(|(k, source)| (format!("draw-{k}"), source.to_string(), None));
    let mut shaders = Vec::new();
    for (label, source, wanted) in stages.chain(drawing) {
        let whole =
            naga::front::wgsl::parse_str(&source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
        assert!(whole.overrides.is_empty(), "Safari refuses an override that a stage does not use");
        for entry in whole.entry_points.iter().filter(|entry| wanted.is_none_or(|name| name == entry.name)) {
            let mut module = Module { entry_points: vec![entry.clone()], ..whole.clone() };
            naga::compact::compact(&mut module, naga::compact::KeepUnused::No);
            let info = Validator::new(ValidationFlags::all(), Capabilities::SUBGROUP).validate(&module).unwrap();
            shaders.push(Shader { name: format!("{}-{label}", entry.name), module, info });
        }
    }
    shaders
}

fn to_hlsl(Shader { name, module, info }: &Shader) -> String {
    // Subgroups need the newer of DirectX's compilers, and wgpu offers them only where it has that.
    let has_subgroups = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(module).is_err();
    let shader_model = if has_subgroups { hlsl::ShaderModel::V6_0 } else { hlsl::ShaderModel::V5_1 };
    let options = hlsl::Options {
        shader_model,
        zero_initialize_workgroup_memory: false,
        force_loop_bounding: false,
        ..Default::default()
    };
    let mut text = String::new();
    let reflection = hlsl::Writer::new(&mut text, &options, &Default::default()).write(module, info, None).expect(name);
    assert!(reflection.entry_point_names[0].is_ok(), "{name}");
    text
}

#[test]
fn every_shader_translates_for_metal_and_directx_and_the_hlsl_compiles() {
    // The files stay, for whoever has Microsoft's compilers.
    let folder = std::env::current_exe().unwrap().with_file_name("hlsl");
    std::fs::create_dir_all(&folder).unwrap();
    let mut distinct = BTreeMap::new();
    for shader in shaders() {
        let options = msl::Options { lang_version: (2, 1), ..Default::default() };
        let (_, translated) =
            msl::write_string(&shader.module, &shader.info, &options, &Default::default()).expect(&shader.name);
        assert!(translated.entry_point_names[0].is_ok(), "{}", shader.name);
        distinct.entry(to_hlsl(&shader)).or_insert(shader);
    }
    assert!(distinct.len() > 4 * shaders::ALL.len());
    for (text, Shader { name, module, .. }) in distinct {
        assert!(!text.contains("asuint(abs("), "{name}: DirectX's older compiler makes invalid code of this");
        let (path, entry) = (folder.join(name).with_extension("hlsl"), &module.entry_points[0]);
        std::fs::write(&path, text).unwrap();
        let stage = match entry.stage {
            naga::ShaderStage::Vertex => "vert",
            naga::ShaderStage::Fragment => "frag",
            _ => "comp",
        };
        // On Windows the other tests put the shaders through the real compiler.
        if cfg!(target_os = "linux") {
            let mut glslang = Command::new("glslangValidator");
            glslang.args([
                "-D",
                "-V",
                "-Od",
                "--target-env",
                "vulkan1.1",
                "-o",
                "/dev/null",
                "-S",
                stage,
                "-e",
                &entry.name,
            ]);
            let output = glslang.arg(&path).output().expect("this test needs glslangValidator");
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
        }
    }
}
