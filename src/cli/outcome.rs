//! What became of one file, in words or as JSON.

use std::path::{Path, PathBuf};

use gpublur::{
    Backend, Face, Found, Job, JobReport, TextBox, Verdict, Warning, serialize_warnings,
};
use serde::Serialize;
use serde_json::{Value, json};

/// Wall-clock milliseconds, over all of a file's frames.
#[derive(Default, Serialize)]
pub struct Stages {
    pub decode: f64,
    faces: f64,
    compile: f64,
    upload: f64,
    kernel: f64,
    readback: f64,
    pub verify: f64,
    pub encode: f64,
    /// With any wait for the engine.
    pub total: f64,
}

#[derive(Default)]
pub struct Outcome {
    pub input: PathBuf,
    /// Set once the file is written.
    pub output: Option<PathBuf>,
    pub error: Option<String>,
    /// Why the file was left alone.
    pub skipped: Option<&'static str>,
    /// The SHA-256 of each, where it was needed.
    pub input_hash: Option<String>,
    pub output_hash: Option<String>,
    /// The frames of a video that were written.
    pub frames: Option<usize>,
    /// The faces that a work file leaves visible.
    pub visible_faces: Option<usize>,
    ran: Option<(Backend, String)>,
    pub timings: Stages,
    /// Set if faces were looked for.
    faces: Option<Vec<Face>>,
    /// The same for lines, and for secrets.
    text: [Option<Vec<TextBox>>; 2],
    /// The verdict on the worst frame.
    pub verdict: Option<Verdict>,
    pub removed: Vec<&'static str>,
    pub warnings: Vec<Warning>,
}

impl Outcome {
    pub fn new(input: &Path) -> Self {
        Self { input: input.into(), ..Self::default() }
    }

    /// Takes in what the job did.
    pub fn note(&mut self, report: &JobReport) {
        let (stages, times) = (&mut self.timings, report.timings);
        (stages.compile, stages.upload) = (times.compile, times.upload);
        (stages.kernel, stages.readback) = (times.kernel, times.readback);
        stages.faces = report.search_time;
        self.ran = Some((report.backend, report.algorithm.clone()));
        self.text = [report.text.clone(), report.secrets.clone()];
        (self.faces, self.warnings) = (report.faces.clone(), report.warnings.clone());
    }

    /// Takes in what a search alone found.
    pub fn note_search(&mut self, job: &Job, found: &Found) {
        (self.ran, self.timings.faces) = (Some((found.backend, "search".into())), found.time);
        self.faces = job.searches_for_faces().then(|| found.faces.clone());
        self.text = [&found.text, &found.secrets]
            .map(|it| Some(it.as_ref()?.iter().map(|track| track.keys[0].1).collect()));
        self.warnings.extend_from_slice(&found.warnings);
    }

    /// `record` has the keys that all of a run's lines share.
    pub fn to_json(&self, record: &Value) -> Value {
        let face = |face: &Face| {
            let mut about = json!(face);
            about["score"] = face.score.into();
            about
        };
        let (backend, algorithm) = self.ran.clone().unzip();
        let mut line = json!({
            "input": self.input.to_string_lossy(),
            "output": self.output.as_deref().map(Path::to_string_lossy),
            "error": self.error,
            "skipped": self.skipped,
            "inputSha256": self.input_hash,
            "outputSha256": self.output_hash,
            "frames": self.frames,
            "visibleFaces": self.visible_faces,
            "backend": backend,
            "algorithm": algorithm,
            "timings": self.timings,
            "faces": self.faces.as_ref().map(|faces| Value::from_iter(faces.iter().map(face))),
            "text": self.text[0],
            "secrets": self.text[1],
            "verify": self.verdict,
            "removed": self.removed,
        });
        let warnings = serialize_warnings(&self.warnings, serde_json::value::Serializer);
        let Ok(Value::Object(warnings)) = warnings else { unreachable!("warnings are plain data") };
        let shared = record.as_object().cloned().unwrap_or_default();
        warnings.into_iter().chain(shared).for_each(|(key, value)| line[key] = value);
        line
    }

    /// The warnings and the error, a line each.
    pub fn complaints(&self) -> impl Iterator<Item = String> {
        let warnings = self.warnings.iter().map(|it| self.line(&format!("warning: {it}")));
        warnings.chain(self.error.iter().map(|it| self.line(&format!("error: {it}"))))
    }

    /// What the flags asked to be told, a line each.
    pub fn findings(&self, with_timings: bool) -> impl Iterator<Item = String> {
        let counted = |count: Option<usize>, noun: &str, state: &str| {
            let count = count.filter(|_| self.error.is_none())?;
            Some(format!("{count} {noun}{} {state}", if count == 1 { "" } else { "s" }))
        };
        let faces = counted(self.faces.as_ref().map(Vec::len), "face", "found");
        let [lines, secrets] = self.text.each_ref().map(|it| it.as_ref().map(Vec::len));
        let text = [
            counted(lines, "line", "of text found"),
            counted(secrets, "secret", "found. Names are not looked for"),
        ];
        let visible = counted(
            self.visible_faces.filter(|&it| it > 0),
            "face",
            "left visible, as the work file says",
        );
        let verdict = self.verdict.as_ref().filter(|it| it.passed).map(|it| {
            let Verdict { max_error, tolerance, checked, total, .. } = it;
            let [max_error, tolerance] = [max_error, tolerance].map(|&it| it as f32);
            format!("verified: largest error {max_error} of {tolerance} allowed, in {checked} of {total} cells")
        });
        let timings = self.ran.as_ref().filter(|_| with_timings).map(|(backend, algorithm)| {
            let Stages { decode, faces, compile, upload, kernel, readback, verify, encode, total } =
                self.timings;
            let names =
                "decode faces compile upload kernel readback verify encode total".split(' ');
            let times = [decode, faces, compile, upload, kernel, readback, verify, encode, total];
            let taken = names.zip(times).filter(|&(_, time)| time > 0.0);
            let stages: Vec<_> = taken.map(|(name, time)| format!("{name} {time:.2}")).collect();
            format!("{algorithm} on {backend:?}, in ms: {}", stages.join(", ")).to_lowercase()
        });
        [faces]
            .into_iter()
            .chain(text)
            .chain([visible, verdict, timings])
            .flatten()
            .map(|text| self.line(&text))
    }

    fn line(&self, text: &str) -> String {
        printable(&format!("{}: {text}", self.input.display()))
    }
}

/// Text in which no file's name can pass for a new line, or steer the terminal.
pub fn printable(text: &str) -> String {
    let shown = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(shown).collect()
}
