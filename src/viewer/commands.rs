//! The main controls. Each has a button and a key, and the help lists them from the same table.

use egui::{Key, KeyboardShortcut, Modifiers, Ui};

use super::{Overlay, Viewer, worker::Request};
use crate::{
    model::{Action, outward},
    palette,
    scene::Coloring,
    show::{SLAB, dress},
};

/// A step is what this much wall-clock time would play.
const STEP_SECONDS: f64 = 1.0 / 30.0;
/// One press heats or cools the gas by this factor, and pumps in or out this share of its atoms.
const HEATING: f64 = 1.25;
const PUMPING: f64 = 0.1;
/// What one press leaves of the length of the box.
const SQUEEZE: f64 = 0.75;
/// The choices of how many atoms of the gas leave trails.
pub const TRAILS: [(&str, usize); 4] = [("none", 0), ("one", 1), ("some", 12), ("all", usize::MAX)];

macro_rules! commands {
    ($($variant:ident: $label:literal, $modifiers:ident $key:ident, $help:literal;)*) => {
        #[derive(Clone, Copy, PartialEq)]
        pub enum Command { $($variant),* }

        /// Each command, its label, its key and what it does.
        pub const COMMANDS: &[(Command, &str, KeyboardShortcut, &str)] =
            &[$((Command::$variant, $label, KeyboardShortcut::new(Modifiers::$modifiers, Key::$key), $help)),*];
    };
}

// Those with a modifier come first, since a key without one would also take them.
commands! {
    Open: "Open…", COMMAND O, "Open a scene file";
    Save: "Save…", COMMAND S, "Save the present set-up as a scene";
    Gallery: "Scenes", NONE M, "Choose a built-in scene";
    Pause: "Pause", NONE Space, "Pause or play";
    Step: "Step", NONE S, "Go on by one frame";
    NextCollision: "Next collision", NONE N, "Go on to the next collision";
    Reset: "Reset", NONE R, "Start again";
    Reverse: "Reverse", NONE V, "Reverse every velocity";
    Slower: "Slower", NONE Comma, "Halve the speed of time";
    Faster: "Faster", NONE Period, "Double the speed of time";
    Heat: "Heat", NONE H, "Raise the temperature by a quarter";
    Cool: "Cool", NONE C, "Lower the temperature by a fifth";
    PumpIn: "Pump in", NONE I, "Add a tenth more atoms";
    PumpOut: "Pump out", NONE O, "Let a tenth of the atoms out";
    Partition: "Open partition", NONE P, "Take the partition away";
    Compress: "Compress slowly", NONE OpenBracket, "Take a quarter off the volume, slowly enough to be reversible";
    Expand: "Expand slowly", NONE CloseBracket, "Add a third to the volume, slowly enough to be reversible";
    Record: "Record", NONE E, "Add N, P, V and T, with their errors, to the table";
    Table: "Table…", NONE Q, "Show, plot and save what has been recorded";
    Keep: "Keep curve", NONE J, "Keep the present curve of speeds in its plot, to compare later ones with";
    HideGas: "Hide gas", NONE W, "Show only the balls";
    Gravity: "Gravity", NONE G, "Switch gravity on or off";
    Color: "Colour", NONE K, "Colour the atoms in the next way";
    Trails: "Trails", NONE T, "Trails for none, one, some or all atoms";
    Arrows: "Arrows", NONE A, "Show the velocity of each atom that has a trail";
    Labels: "Labels", NONE L, "Show the position of each atom that has a trail";
    Slab: "Cut away", NONE X, "Show only a slab of the gas";
    Averages: "Restart averages", NONE Z, "Start the averages again";
    SideBySide: "CPU and GPU", NONE B, "Run both engines side by side";
    Theme: "Light", NONE D, "Switch between the light and the dark theme";
    Present: "Present", NONE F, "Show only the lesson, in large type; or go back";
    Menu: "Menu", NONE U, "Show all the controls";
    Help: "Help", NONE F1, "Show this help";
}

impl Viewer {
    /// Those that mean something for this scene.
    pub(super) fn colorings(&self) -> Vec<Coloring> {
        Coloring::NAMES.iter().map(|own| own.1).filter(|&own| own.possible_for(self.scene().model()) == own).collect()
    }

    /// Whether a command that is a switch is on.
    fn is_on(&self, command: Command) -> bool {
        match command {
            Command::Arrows => self.look.arrows,
            Command::Labels => self.look.labels,
            Command::HideGas => !self.look.gas,
            Command::Slab => self.look.slab < 1.0,
            Command::SideBySide => self.runs.panes.len() == 2,
            Command::Theme => !self.look.theme.is_dark,
            _ => false,
        }
    }

    /// Why a command cannot be carried out now, if it cannot.
    fn obstacle(&self, command: Command) -> Option<String> {
        use Command::*;
        let (live, has_gas) = (self.runs.live(), self.runs.live().info.scene.gases().next().is_some());
        let why = match command {
            Heat | Cool | PumpIn | PumpOut | Record | Table | Keep | HideGas if !has_gas => "The scene has no gas",
            Partition if self.closed_partition().is_none() => "There is no partition",
            Compress | Expand if self.piston().is_none() => "The volume is held, or no wall can move",
            SideBySide if !self.gpu.can_compute() => "The GPU engine needs WebGPU",
            Gravity if self.usual_gravity().is_none() => "The box has no floor",
            Slab if live.model.container.dimensions == 2 => "The scene is flat",
            SideBySide => return live.model.cpu_only_part().map(|part| format!("Only the CPU engine has {part}")),
            _ => return None,
        };
        Some(why.into())
    }

    pub(super) fn closed_partition(&self) -> Option<usize> {
        self.runs.live().model.parts.plates.iter().position(|plate| plate.present && !plate.is_paddle)
    }

    pub(super) fn button(&mut self, ui: &mut Ui, command: Command) {
        let (_, label, key, help) = COMMANDS[command as usize];
        let label = match command {
            Command::Pause if self.is_paused => "Play",
            Command::Present if self.is_presenting => "Back",
            _ => label,
        };
        let obstacle = self.obstacle(command);
        let width = if command == Command::Pause { 62.0 } else { 0.0 };
        let button = egui::Button::new(label).selected(self.is_on(command)).min_size(egui::vec2(width, 0.0));
        let response = ui.add_enabled(obstacle.is_none(), button).on_disabled_hover_text(obstacle.unwrap_or_default());
        if response.on_hover_text(format!("{help} ({})", ui.ctx().format_shortcut(&key))).clicked() {
            self.execute(ui.ctx(), command);
        }
    }

    pub(super) fn keys(&mut self, context: &egui::Context) {
        if context.input(|input| input.key_pressed(Key::Escape)) {
            (self.overlay, self.is_presenting, self.problem) = (Overlay::Nothing, false, None);
        }
        if context.text_edit_focused() {
            return;
        }
        if context.input(|input| input.key_pressed(Key::Questionmark)) {
            self.execute(context, Command::Help);
        }
        for &(command, _, key, _) in COMMANDS {
            // Space works the control that has the focus.
            let is_taken = key.logical_key == Key::Space && context.egui_wants_keyboard_input();
            let presses = if is_taken {
                0
            } else {
                context.input_mut(|input| input.count_and_consume_key(key.modifiers, key.logical_key))
            };
            for _ in 0..presses {
                if self.obstacle(command).is_none() {
                    self.execute(context, command);
                }
            }
        }
    }

    pub(super) fn set_trails(&mut self, choice: usize) {
        (self.trails, self.look.trails) = (Some(choice), choice > 0);
        self.runs.each().for_each(|live| live.info.trailless.clear());
        self.runs.ask(Request::Trails { count: TRAILS[choice].1, kept: self.followed.map(|followed| followed.0) });
    }

    /// With no `count`, a tenth of the gas.
    pub(super) fn pump(&self, inwards: bool, count: Option<usize>) -> Option<Action> {
        let (live, kind) = (self.runs.live(), self.runs.live().info.scene.gases().nth(self.hands.gas)?.1);
        let (scene, own) = (&live.info.scene, live.model.count_of(kind));
        let usual = scene.filled().map_or(scene.gas_atoms(), |filled| filled.gas_atoms());
        let count =
            count.unwrap_or(((PUMPING * own.max(usual / scene.gases().count()) as f64).round() as usize).max(1));
        let thermal_energy =
            Some(live.now.thermal_energy()).filter(|kt| kt.is_normal()).unwrap_or(scene.thermal_energy());
        // While a partition stands, a gas is pumped into its own side.
        let region = scene.regions().nth(self.hands.gas).flatten().filter(|_| self.closed_partition().is_some());
        Some(if inwards {
            Action::Add { kind, count, thermal_energy, region }
        } else {
            Action::Remove { kind: Some(kind), count }
        })
    }

    fn toggle(&mut self, overlay: Overlay) {
        let is_open = std::mem::discriminant(&self.overlay) == std::mem::discriminant(&overlay);
        self.overlay = if is_open { Overlay::Nothing } else { overlay };
    }

    fn execute(&mut self, context: &egui::Context, command: Command) {
        use Command::*;
        let live = self.runs.live();
        let has_trails = live.trails.heads(&live.model.container, 0.0).next().is_some();
        let action = match command {
            Heat | Cool => {
                self.problem = None;
                return self.runs.ask(Request::Warm(if command == Heat { HEATING } else { 1.0 / HEATING }));
            }
            PumpIn | PumpOut => self.pump(command == PumpIn, None),
            Reverse => Some(Action::Reverse),
            Partition => self.closed_partition().map(|plate| Action::Open { plate, half: None }),
            Gravity => self
                .usual_gravity()
                .map(|usual| Action::Gravity(usual * f64::from(live.model.parts.gravity == glam::DVec3::ZERO))),
            _ => None,
        };
        if let Some(action) = action {
            self.problem = None;
            return self.runs.ask(Request::Apply(action));
        }
        match command {
            Pause => self.set_paused(!self.is_paused),
            Step | NextCollision => {
                self.set_paused(true);
                let step = STEP_SECONDS * self.look.time_speed;
                self.runs.ask(if command == Step { Request::Step(step) } else { Request::NextCollision(step) });
            }
            Reset => self.restart(Ok(self.scene().clone())),
            Slower | Faster => self.set_time_speed(self.look.time_speed * if command == Faster { 2.0 } else { 0.5 }),
            Color => {
                let all = self.colorings();
                self.look.coloring =
                    all[all.iter().position(|&own| own == self.look.coloring).map_or(0, |k| (k + 1) % all.len())];
            }
            Trails => self.set_trails(self.trails.map_or(2, |choice| (choice + 1) % TRAILS.len())),
            Arrows | Labels => {
                *(if command == Arrows { &mut self.look.arrows } else { &mut self.look.labels }) ^= true;
                if !has_trails {
                    self.runs.ask(Request::Trails { count: if command == Arrows { 60 } else { 1 }, kept: None });
                    self.look.trails = false;
                }
            }
            Slab => self.look.slab = if self.look.slab < 1.0 { 1.0 } else { SLAB },
            Averages => self.runs.ask(Request::RestartAverages),
            SideBySide => self.runs.restart(self.scene().clone(), self.runs.engine, self.runs.panes.len() == 1),
            Theme => {
                self.look.theme = if self.look.theme.is_dark { &palette::LIGHT } else { &palette::DARK };
                dress(context, self.look.theme);
            }
            Compress | Expand => {
                let (Some((side, _)), container) = (self.piston(), live.model.container) else { return };
                let length = (self.hands.piston.unwrap_or(container.side(side)) - container.side(side ^ 1)).abs();
                let factor = if command == Compress { SQUEEZE } else { 1.0 / SQUEEZE };
                self.push_piston(container.side(side ^ 1) + outward(side) * length * factor, true);
            }
            Record => self.record(),
            Table => self.toggle(Overlay::Notebook),
            Keep => self.runs.each().for_each(|live| live.keep_speeds(self.look.averaged)),
            HideGas => self.look.gas ^= true,
            Present => (self.is_presenting, self.overlay) = (!self.is_presenting, Overlay::Nothing),
            Menu => self.toggle(Overlay::Menu),
            Gallery => self.toggle(Overlay::Gallery),
            Help => self.toggle(Overlay::Help),
            Open => self.choose_scene(),
            Save => self.runs.ask(Request::SetUp),
            _ => {}
        }
    }
}
