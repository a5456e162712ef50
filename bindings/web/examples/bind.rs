//! Turns the compiled module into one that a page can import: `bind MODULE FOLDER`.
//! It builds in a fraction of the time that `wasm-bindgen-cli` takes, and always has the crate's version.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, module, folder] = &Vec::from_iter(std::env::args())[..] else {
        return Err("give a module and a folder".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(module).out_name("gasbox").web(true)?.omit_default_module_path(false).remove_name_section(true);
    Ok(bindgen.generate(folder)?)
}
