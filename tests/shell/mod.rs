//! Runs the command in a folder of its own.

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Shell(pub TempDir);

impl Shell {
    pub fn with(files: &[(&str, &[u8])]) -> Self {
        let shell = Self(TempDir::new().unwrap());
        for (name, bytes) in files {
            let path = shell.0.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, bytes).unwrap();
        }
        shell
    }

    /// In a word, `_` stands for a space.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_gpublur"));
        command.args(line.split(' ').map(|word| word.replace('_', " "))).current_dir(&self.0);
        command
    }

    /// Gives what it printed, on both streams.
    #[track_caller]
    pub fn run(&self, line: &str, status: i32) -> String {
        let Output { status: got, stdout, stderr } = self.command(line).output().unwrap();
        let printed = String::from_utf8([stdout, stderr].concat()).unwrap();
        assert_eq!(got.code(), Some(status), "{line}\n{printed}");
        printed
    }

    #[track_caller]
    pub fn says(&self, line: &str, status: i32, words: &str) {
        let printed = self.run(line, status);
        assert!(printed.contains(words), "{line}\n{printed}");
    }

    #[track_caller]
    pub fn reports(&self, line: &str, status: i32) -> Vec<Value> {
        let printed = self.run(&format!("{line} --json"), status);
        printed.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.0.path().join(folder)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}
