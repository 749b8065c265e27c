//! No file of the crate imports another in a circle, and the command uses only the public API. Biome
//! looks for circles in the JavaScript.

#![cfg(not(target_arch = "wasm32"))]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use syn::visit::Visit;

type Module = Vec<String>;

/// The paths that a file names, in its `use` items and in its code.
#[derive(Default)]
struct Paths {
    prefix: Module,
    found: Vec<Module>,
}

impl Visit<'_> for Paths {
    fn visit_use_path(&mut self, path: &syn::UsePath) {
        self.prefix.push(path.ident.to_string());
        self.visit_use_tree(&path.tree);
        self.prefix.pop();
    }

    fn visit_use_name(&mut self, name: &syn::UseName) {
        self.found.push([&self.prefix[..], &[name.ident.to_string()]].concat());
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.found.push(path.segments.iter().map(|part| part.ident.to_string()).collect());
        }
        syn::visit::visit_path(self, path);
    }

    fn visit_vis_restricted(&mut self, _: &syn::VisRestricted) {}

    /// The modules that are written inline are tests.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}

fn find_files(folder: &Path, module: &Module, files: &mut BTreeMap<Module, PathBuf>) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let inner = [&module[..], &[name.into()]].concat();
        match name {
            "tests" | "cli" => {}
            _ if path.is_dir() => find_files(&path, &inner, files),
            _ if path.extension().is_none_or(|extension| extension != "rs") => {}
            "mod" | "lib" => drop(files.insert(module.clone(), path)),
            _ => drop(files.insert(inner, path)),
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    let mut files = BTreeMap::new();
    find_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Module::new(), &mut files);
    let imports_of = |module: &Module| {
        let mut paths = Paths::default();
        paths.visit_file(&syn::parse_file(&fs::read_to_string(&files[module]).unwrap()).unwrap());
        let file_of = |path: &Module| {
            let mut whole = module.clone();
            for part in path {
                match part.as_str() {
                    "crate" => whole.clear(),
                    "super" => drop(whole.pop()),
                    _ => whole.push(part.clone()),
                }
            }
            while !files.contains_key(&whole) {
                whole.pop();
            }
            whole
        };
        paths.found.iter().map(file_of).filter(|other| other != module).collect::<Vec<_>>()
    };
    let mut left: BTreeMap<_, _> =
        files.keys().map(|module| (module, imports_of(module))).collect();
    assert!(left.values().flatten().count() > 500, "the imports were not found");

    // Whatever imports nothing that is left is in no circle.
    while let Some((&free, _)) =
        left.iter().find(|(_, imports)| !imports.iter().any(|it| left.contains_key(it)))
    {
        left.remove(free);
    }
    assert!(left.is_empty(), "these are in a circle, or import one: {:?}", left.keys());
}

/// The compiler holds a program to the library's public items. That leaves three ways round it: to make
/// the command a part of the library, to include the library's files, and to use undocumented items.
#[test]
fn the_command_uses_only_the_public_api() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path: &Path| fs::read_to_string(root.join(path)).unwrap();
    assert!(read("Cargo.toml".as_ref()).contains("path = \"src/cli/main.rs\""));
    assert!(!read("src/lib.rs".as_ref()).contains("mod cli"));

    let [mut library, mut command] = [BTreeMap::new(), BTreeMap::new()];
    find_files(&root.join("src"), &Module::new(), &mut library);
    find_files(&root.join("src/cli"), &Module::new(), &mut command);
    assert!(command.len() > 5, "the command's files were not found");
    for path in command.values() {
        let ways_round = ["#[path", "include!", "testing"];
        assert!(!ways_round.iter().any(|it| read(path).contains(it)), "{}", path.display());
    }
    let whole: String = library.values().map(|path| read(path)).collect();
    assert_eq!(
        whole.matches("doc(hidden)").count(),
        1,
        "only the module `testing` is undocumented"
    );
    assert!(!whole.contains("feature = \"cli\""), "the library has a part just for the command");
}
