//! Which language a file is in, and whether it is the project's own work.

use schemalint_core::{files, words};

/// Folders of other people's code, and of build output.
const NOT_OWN: [&str; 10] = [
    "vendor",
    "vendored",
    "_vendor",
    "third_party",
    "third-party",
    "node_modules",
    "bower_components",
    "site-packages",
    "venv",
    "dist",
];

/// The mean length of a line above which JavaScript is a bundler's output.
const MINIFIED_LINE: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Python,
    /// JavaScript too: this grammar reads both, with JSX.
    Tsx,
    TypeScript,
    Go,
    Shell,
}

impl Language {
    /// Whether the file at `path` may be one of the project's scripts, before it is read.
    pub fn may_be_at(path: &str) -> bool {
        let name = files::file_name(path);
        let is_made = [".min.js", ".bundle.js", ".d.ts"].iter().any(|end| name.ends_with(end));
        (!name.contains('.') || Self::by_extension(path).is_some())
            && !is_made
            && Self::is_own(path)
    }

    /// Whether `path` lies outside every folder of vendored or built code.
    pub fn is_own(path: &str) -> bool {
        !files::parent(path).split('/').any(|folder| NOT_OWN.contains(&folder))
    }

    /// The language of a file, by its extension or else its shebang. A minified file has none.
    pub fn of(path: &str, content: &[u8]) -> Option<Self> {
        let language = Self::by_extension(path).or_else(|| Self::by_shebang(content))?;
        let lines = || content.iter().filter(|&&byte| byte == b'\n').count() + 1;
        (language != Self::Tsx || content.len() / lines() < MINIFIED_LINE).then_some(language)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "Python",
            Self::Tsx => "JavaScript or TSX",
            Self::TypeScript => "TypeScript",
            Self::Go => "Go",
            Self::Shell => "shell",
        }
    }

    pub(super) fn grammar(self) -> tree_sitter::Language {
        tree_sitter::Language::new(match self {
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Go => tree_sitter_go::LANGUAGE,
            Self::Shell => tree_sitter_bash::LANGUAGE,
        })
    }

    fn by_extension(path: &str) -> Option<Self> {
        let (_, extension) = files::file_name(path).rsplit_once('.')?;
        Some(match &*extension.to_ascii_lowercase() {
            "py" | "pyw" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" | "tsx" => Self::Tsx,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "go" => Self::Go,
            "sh" | "bash" | "ksh" => Self::Shell,
            _ => return None,
        })
    }

    fn by_shebang(content: &[u8]) -> Option<Self> {
        let content = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content);
        let line = content.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
        let line = std::str::from_utf8(line).ok()?;
        let runners: [(&[&str], Self); 4] = [
            (&["python*", "pypy*", "uv"], Self::Python),
            (&["tsx", "ts", "deno", "bun"], Self::TypeScript),
            (&["node", "nodejs", "zx"], Self::Tsx),
            (&["sh", "bash", "dash", "ash", "ksh", "zsh"], Self::Shell),
        ];
        runners
            .into_iter()
            .find(|(names, _)| words::has_any(line, names))
            .map(|(_, language)| language)
    }
}
