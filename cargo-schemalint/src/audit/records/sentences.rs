//! The drops and renames that a record states. It quotes DDL, often cut short, in the middle of
//! English, so both are read as sentences.

const DROPS: &[&str] = &[
    "drop", "drops", "dropped", "dropping", "remove", "removes", "removed", "removing", "deleted",
];
const RENAMES: &[&str] = &["rename", "renames", "renamed", "renaming"];
const MOVES: &[&str] = &["move", "moves", "moved"];
const ADDS: &[&str] = &["add", "adds", "added", "restore", "restored", "create", "created"];
const COLUMNS: &[&str] = &["column", "columns"];
const TABLES: &[&str] = &["table", "tables"];
const OWNERS: &[&str] = &["from", "of", "in", "on"];
const DENIALS: &[&str] = &[
    "not", "never", "t", "cannot", "without", "instead", "rather", "whether", "could", "might",
    "avoid", "no",
];
const FUTURES: &[&str] =
    &["will", "shall", "plan", "planned", "propose", "going", "later", "should"];

/// Words that stand between a verb and its name and change nothing.
const FILLERS: &[&str] = &[
    "the",
    "a",
    "an",
    "old",
    "legacy",
    "unused",
    "redundant",
    "deprecated",
    "both",
    "following",
    "if",
    "exists",
    "only",
    "entire",
    ":",
];
const AUXILIARIES: &[&str] = &[
    "is", "are", "was", "were", "has", "have", "been", "be", "will", "shall", "now", "gets",
    "being", ":", "-", "—", "(", "column", "columns", "table", "tables",
];

/// Words after "DROP" or "column" that are no column's name.
const NO_NAMES: &[&str] = &[
    "constraint",
    "index",
    "key",
    "primary",
    "foreign",
    "default",
    "not",
    "check",
    "partition",
    "view",
    "trigger",
    "from",
    "in",
    "on",
    "of",
    "and",
    "or",
    "is",
    "to",
    "for",
    "that",
    "which",
    "with",
    "when",
    "it",
    "this",
    "as",
    "was",
    "we",
    "support",
    "statement",
    "statements",
];

/// Endings that make `a.b` the name of a file.
const EXTENSIONS: &[&str] = &[
    "py", "rs", "sql", "js", "ts", "go", "sh", "md", "yaml", "yml", "toml", "json", "db", "txt",
    "csv",
];

/// A word, a dotted name or a mark.
#[derive(Debug, Clone)]
pub(super) struct Word {
    pub text: String,
    /// Whether it stands alone in backticks.
    pub is_code: bool,
    at: usize,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Act {
    Drop,
    Rename(String),
    Add,
}

#[derive(Debug, Clone)]
pub(super) struct Said {
    pub act: Act,
    pub table: Option<String>,
    pub column: Option<String>,
    pub at: usize,
    pub is_future: bool,
    /// Whether the sentence says "column" or "table", and so could be about nothing else.
    pub is_plain: bool,
}

impl Said {
    pub fn object(&self) -> String {
        [&self.table, &self.column]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect::<Vec<_>>()
            .join(".")
    }
}

impl Word {
    /// The end of a block.
    pub fn end(at: usize) -> Self {
        Self { text: "\n".to_owned(), is_code: false, at }
    }

    fn is(&self, texts: &[&str]) -> bool {
        !self.is_code && texts.iter().any(|text| text.eq_ignore_ascii_case(&self.text))
    }

    fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && self.text.chars().all(|c| is_part(c) || c == '.')
            && !self.is(NO_NAMES)
    }

    /// Whether it is written as a name is, and as no English word.
    fn stands_out(&self) -> bool {
        self.is_name()
            && (self.is_code || self.text.contains(['_', '.']))
            && !matches!(&*self.text, "e.g" | "i.e")
    }

    fn is_shouted(&self) -> bool {
        !self.text.contains(char::is_lowercase)
    }
}

fn is_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The words of `text`, which starts at `offset`. The quotes of SQL names are left out.
pub(super) fn words(text: &str, offset: usize) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut is_open = false;
    for (at, c) in text.char_indices().filter(|(_, c)| !"\"`[]\\".contains(*c)) {
        let joins = c == '.'
            && is_open
            && text[at + 1..].trim_start_matches(['"', '`', '[']).starts_with(is_part);
        match words.last_mut() {
            Some(word) if is_open && (is_part(c) || joins) => word.text.push(c),
            _ if c.is_whitespace() => {}
            _ => words.push(Word { text: c.to_string(), is_code: false, at: offset + at }),
        }
        is_open = is_part(c) || joins;
    }
    words
}

/// The words of a span of code.
pub(super) fn code(text: &str, offset: usize) -> Vec<Word> {
    let mut words = words(text, offset + 1);
    match &mut words[..] {
        [only] => only.is_code = true,
        [.., last] => {
            let end = Word { text: ";".to_owned(), ..last.clone() };
            words.extend(words.first().filter(|first| first.is(&["alter"])).map(|_| end));
        }
        [] => {}
    }
    words
}

pub(super) fn read(all: &[Word]) -> Vec<Said> {
    let (mut said, mut heading): (Vec<Said>, Option<&[Word]>) = (Vec::new(), None);
    for sentence in
        all.split(|word| word.is(&["\n", ".", ";"])).filter(|sentence| !sentence.is_empty())
    {
        let known = said.len();
        let verbs = (0..sentence.len()).filter(|&index| {
            [DROPS, RENAMES, MOVES, ADDS].iter().any(|verbs| sentence[index].is(verbs))
        });
        verbs.take(64).for_each(|verb| said.extend(Clause::at(sentence, verb).read()));
        // "Dropped columns:" goes on in each item of the list under it.
        if said.len() == known
            && sentence[0].stands_out()
            && let Some(heading) = heading
        {
            let joined: Vec<Word> = heading.iter().chain(sentence).cloned().collect();
            said.extend(Clause::at(&joined, 0).read());
        } else {
            let verb = sentence.iter().position(|word| word.is(DROPS));
            heading = verb.map(|verb| &sentence[verb..]).filter(|rest| {
                rest[1..].iter().all(|word| word.is(FILLERS) || word.is(COLUMNS) || word.is(TABLES))
            });
        }
    }
    said
}

/// A verb, and the words on each side of it in its sentence.
struct Clause<'a> {
    before: &'a [Word],
    verb: &'a Word,
    after: &'a [Word],
}

impl<'a> Clause<'a> {
    fn at(sentence: &'a [Word], verb: usize) -> Self {
        Self { before: &sentence[..verb], verb: &sentence[verb], after: &sentence[verb + 1..] }
    }

    fn read(&self) -> Vec<Said> {
        let near =
            || self.before.iter().rev().take_while(|word| !word.is(&[",", "and", "but"])).take(4);
        let altered = self.altered_table();
        if altered.is_none() && near().any(|word| word.is(DENIALS)) {
            return Vec::new();
        }
        let (names, kinds, rest) = self.objects(altered.is_some());
        let is_table =
            kinds.iter().any(|word| word.is(TABLES)) && !kinds.iter().any(|word| word.is(COLUMNS));
        let is_plain = altered.is_some() || !kinds.is_empty();
        let target = rest
            .iter()
            .position(|word| word.is(&["to", "→", ">"]))
            .and_then(|to| rest[to + 1..].iter().find(|word| !word.is(FILLERS)));
        let act = match target
            .filter(|target| target.is_name())
            .and_then(|target| target.text.rsplit('.').next())
        {
            _ if self.verb.is(DROPS) => Act::Drop,
            _ if self.verb.is(ADDS) => Act::Add,
            Some(to) if self.verb.is(RENAMES) => Act::Rename(to.to_owned()),
            Some(_) if !is_table => Act::Drop,
            _ => return Vec::new(),
        };
        let is_future = near().any(|word| word.is(FUTURES));
        let said = |table: Option<&str>, column: Option<&str>, is_plain| Said {
            act: act.clone(),
            table: table.map(str::to_owned),
            column: column.map(str::to_owned),
            at: self.verb.at,
            is_future,
            is_plain,
        };
        if names.is_empty() {
            // `ALTER TABLE a RENAME TO b`
            return altered
                .filter(|_| matches!(act, Act::Rename(_)))
                .map(|table| said(Some(table), None, true))
                .into_iter()
                .collect();
        }
        let owner = altered.or_else(|| owner(rest)).or_else(|| self.owner_before());
        let one = |name: &&Word| match name.text.rsplit_once('.') {
            _ if is_table => Some(said(Some(&name.text), None, true)),
            Some((_, ending)) if !is_plain && EXTENSIONS.contains(&ending) => None,
            Some((table, column)) => Some(said(Some(table), Some(column), is_plain)),
            None => (is_plain || owner.is_some()).then(|| said(owner, Some(&name.text), is_plain)),
        };
        names.iter().filter_map(one).collect()
    }

    /// The table in "`facts`: drop …", or in "in the `facts` table we drop …".
    fn owner_before(&self) -> Option<&'a str> {
        let before = self.before;
        if let [name, colon] = before
            && name.stands_out()
            && colon.is(&[":"])
        {
            return Some(&name.text);
        }
        let at = before.iter().rposition(|word| word.is(OWNERS))?;
        owner(&before[at..]).filter(|_| before.iter().any(|word| word.is(TABLES)))
    }

    /// The table of the `ALTER TABLE` that the verb is part of.
    fn altered_table(&self) -> Option<&'a str> {
        let alter = self
            .before
            .windows(2)
            .rposition(|pair| pair[0].is(&["alter"]) && pair[1].is(&["table"]))?;
        let name = self.before[alter + 2..].iter().find(|word| !word.is(FILLERS))?;
        let follows = self.before.last().is_some_and(|last| last.at == name.at || last.is(&[","]));
        (name.is_name() && follows).then_some(&name.text)
    }

    /// The names that the verb is about, the words that say what they are, and what follows them.
    fn objects(&self, is_sql: bool) -> (Vec<&'a Word>, Vec<&'a Word>, &'a [Word]) {
        let is_kind = |word: &Word| word.is(COLUMNS) || word.is(TABLES);
        let (mut names, mut kinds, mut rest) = (Vec::new(), Vec::new(), self.after);
        while let [word, after @ ..] = rest {
            let is_spelled_sql = names.is_empty()
                && word.is_name()
                && (is_sql
                    || (self.verb.is_shouted()
                        && kinds.last().is_some_and(|kind: &&Word| kind.is_shouted())));
            let goes_on = word.is(&[",", "and"])
                && !names.is_empty()
                && !is_sql
                && after
                    .iter()
                    .find(|next| !next.is(&["and", "the"]))
                    .is_some_and(Word::stands_out);
            match word {
                _ if is_kind(word) && kinds.is_empty() => kinds.push(word),
                _ if word.is(FILLERS) || goes_on => {}
                _ if is_spelled_sql || (word.stands_out() && (!is_sql || names.is_empty())) => {
                    names.push(word)
                }
                _ => break,
            }
            rest = after;
        }
        if !names.is_empty() || is_sql {
            return (names, kinds, rest);
        }
        // The passive: "`facts.provenance` was dropped".
        let is_subject = |word: &&Word| {
            word.is(AUXILIARIES) || word.stands_out() || word.is(&[",", "and", "the"])
        };
        // "The `provenance` column of `facts` was dropped" has its table between the two.
        let stop = self.before.iter().rposition(|word| !is_subject(&word));
        let owned = stop
            .filter(|&at| at > 0 && self.before[at - 1].is(COLUMNS) && self.before[at].is(OWNERS));
        let (before, rest_of_it) =
            owned.map_or((self.before, self.after), |at| self.before.split_at(at));
        let subject = before.iter().rev().take_while(is_subject);
        let is_passive = self.verb.text.ends_with("ed") || self.verb.is(MOVES) || rest.is_empty();
        let (kinds, others): (Vec<&Word>, Vec<&Word>) =
            subject.filter(|_| is_passive && kinds.is_empty()).partition(|word| is_kind(word));
        (others.into_iter().rev().filter(|word| word.stands_out()).collect(), kinds, rest_of_it)
    }
}

/// The table in "from `facts`" or "of the facts table".
fn owner(rest: &[Word]) -> Option<&str> {
    let (first, rest) = rest.split_first()?;
    let start = rest
        .iter()
        .position(|word| !word.is(FILLERS) && !word.is(TABLES))
        .filter(|_| first.is(OWNERS))?;
    let is_called_table =
        rest[..start].iter().chain(rest.get(start + 1)).any(|word| word.is(TABLES));
    let name = &rest[start];
    let is_file =
        name.text.rsplit_once('.').is_some_and(|(_, ending)| EXTENSIONS.contains(&ending));
    (name.is_name() && !is_file && (name.stands_out() || is_called_table)).then_some(&name.text)
}
