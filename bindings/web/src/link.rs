//! The scene and its settings as the fragment of a URL, and back. `docs/browser.md` lists the keys.

use gasbox::{
    Engine, Error, Overrides, Result, Scene, palette,
    run::Source,
    scene::{Coloring, Plot, parse_count},
    show::Look,
    units::{Quantity, Units},
    viewer::{Origin, Viewer},
};

pub struct Link(Vec<(String, String)>);

fn load(origin: &Origin) -> Result<Scene> {
    Scene::parse(gasbox::scene::built_in(&origin.name)?, &origin.name, &origin.overrides)
}

impl Link {
    pub fn parse(fragment: &str) -> Self {
        // Form encoding would take the plus of a side such as x+ for a space.
        Self(form_urlencoded::parse(fragment.replace('+', "%2B").as_bytes()).into_owned().collect())
    }

    fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().rfind(|pair| pair.0 == key).map(|pair| pair.1.as_str())
    }

    /// What to open, and on which engine. That is the GPU's for any gas, unless the link names one or there is no WebGPU.
    pub fn start(&self, has_webgpu: bool) -> Result<(Source, Origin, Engine)> {
        let count = |key| self.get(key).map(parse_count).transpose().map_err(Error::input);
        let set = self.0.iter().filter(|pair| pair.0 == "set").map(|pair| pair.1.clone()).collect();
        let overrides = Overrides { set, until: None, seed: count("seed")?, atoms: count("atoms")? };
        let origin = Origin { name: self.get("scene").unwrap_or("helium").into(), overrides };
        let scene = self
            .get("text")
            .map_or_else(|| load(&origin), |text| Scene::parse(text, "the link's scene", &origin.overrides))?;
        let usual =
            if scene.is_mechanics() || scene.model().cpu_only_part().is_some() { Engine::Auto } else { Engine::Gpu };
        let engine = self.get("engine").map_or(Ok(usual), str::parse)?;
        Ok((Source::Scene(Box::new(scene)), origin, if has_webgpu { engine } else { Engine::Auto }))
    }

    pub fn dress(&self, viewer: &mut Viewer) -> Result<()> {
        let (units, look) = (viewer.scene().units, &mut viewer.look);
        for (key, value) in &self.0 {
            let wrong = || Error::input(format!("the link has {key}={value}, which gasbox does not know"));
            let either =
                |off, on| [off, on].iter().position(|own| own == value).map(|place| place == 1).ok_or_else(wrong);
            let positive =
                |units: Units, quantity| units.parse(value, quantity).ok().filter(|&own| own > 0.0).ok_or_else(wrong);
            let plot =
                |name: &str| Plot::NAMES.iter().find(|named| named.0 == name).map(|named| named.1).ok_or_else(wrong);
            match key.as_str() {
                "theme" => look.theme = if either("dark", "light")? { &palette::LIGHT } else { &palette::DARK },
                "color" => look.coloring = Coloring::NAMES.iter().find(|named| named.0 == value).ok_or_else(wrong)?.1,
                "arrows" => look.arrows = either("false", "true")?,
                "labels" => look.labels = either("false", "true")?,
                "slab" => look.slab = positive(units, Quantity::Number)?,
                "time_speed" => look.time_speed = positive(units, Quantity::Time)?,
                "trail_length" => look.trail_length = positive(units, Quantity::Time)?,
                "plots" => look.plots = value.split_terminator(',').map(plot).collect::<Result<_>>()?,
                "gas" => look.gas = either("false", "true")?,
                "paused" | "present" => _ = either("false", "true")?,
                "scene" | "text" | "atoms" | "seed" | "set" | "engine" => {}
                _ => return Err(wrong()),
            }
        }
        viewer.set_paused(self.get("paused") == Some("true"));
        viewer.is_presenting = self.get("present") == Some("true");
        Ok(())
    }

    /// The link to what a window shows. It names a built-in scene if it can, and otherwise holds the whole text.
    pub fn of(viewer: &Viewer) -> String {
        let (scene, mut origin, mut pairs) = (viewer.scene(), viewer.origin().clone(), Vec::new());
        let text = scene.to_toml(None);
        if load(&origin).is_ok_and(|own| own.gas_atoms() != scene.gas_atoms()) {
            origin.overrides.atoms = Some(scene.gas_atoms() as u64);
        }
        if load(&origin).is_ok_and(|own| own.to_toml(None) == text) {
            let Overrides { set, seed, atoms, .. } = origin.overrides;
            pairs.push(("scene", origin.name));
            pairs.extend(
                [("atoms", atoms), ("seed", seed)]
                    .into_iter()
                    .filter_map(|(key, count)| Some((key, count?.to_string()))),
            );
            pairs.extend(set.into_iter().map(|setting| ("set", setting)));
        } else {
            pairs.push(("text", text));
        }
        let settings = |look: &Look, is_paused: bool, is_presenting: bool| {
            [
                ("theme", if look.theme.is_dark { "dark" } else { "light" }.into()),
                ("color", look.coloring.name().into()),
                ("arrows", look.arrows.to_string()),
                ("labels", look.labels.to_string()),
                ("slab", format!("{:.3}", look.slab)),
                ("time_speed", format!("{:.3e}", look.time_speed)),
                ("trail_length", format!("{:.3e}", look.trail_length)),
                ("plots", Vec::from_iter(look.plots.iter().map(|plot| plot.name())).join(",")),
                ("gas", look.gas.to_string()),
                ("paused", is_paused.to_string()),
                ("present", is_presenting.to_string()),
            ]
        };
        pairs.push(("engine", viewer.engine().name().into()));
        let usual = settings(&Look::of(scene, &palette::DARK), false, false);
        pairs.extend(
            settings(&viewer.look, viewer.is_paused(), viewer.is_presenting)
                .into_iter()
                .filter(|setting| !usual.contains(setting)),
        );
        form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish().replace('+', "%20")
    }
}
