//! From a name to the workspace's function or struct, and from a constant to its uses.

use std::sync::OnceLock;

use foldhash::HashMap;
use memchr::memmem;

use crate::project::Project;
use crate::rust::{Item, ItemKind, Syntax, leading_name, module_name};

/// How many declarations of one name in other files are looked at.
const MAX_NAMESAKES: usize = 64;

/// An item, and the index of its file.
pub(super) type Declared<'a> = (usize, &'a Item);

/// For each name, the files and bytes where it stands, in order. It is made from the text, so that
/// a file is lexed only when one of its names is wanted.
type Index<'a> = HashMap<&'a str, Vec<(usize, usize)>>;

pub(super) struct Declarations<'a> {
    project: &'a Project,
    closures: &'a [Vec<usize>],
    functions: OnceLock<Index<'a>>,
    structs: OnceLock<Index<'a>>,
    /// Names in capitals that are the first argument of a call.
    arguments: OnceLock<Index<'a>>,
}

impl<'a> Declarations<'a> {
    pub fn new(project: &'a Project, closures: &'a [Vec<usize>]) -> Self {
        let [functions, structs, arguments] = std::array::from_fn(|_| OnceLock::new());
        Self { project, closures, functions, structs, arguments }
    }

    /// The functions or structs that the token `name` of `file` may mean.
    pub fn find(&self, kind: ItemKind, file: usize, name: usize) -> Vec<Declared<'a>> {
        let syntax = self.syntax(file);
        let own_type = || {
            let owner = syntax.items_around(name).find(|item| item.kind == ItemKind::Impl);
            owner.map_or("", |owner| syntax.text(owner.name))
        };
        let word = if syntax.is_word(name, "Self") { own_type() } else { syntax.text(name) };
        if syntax.is(name.wrapping_sub(1), b'.') {
            let is_method = |&(file, item): &Declared<'_>| self.syntax(file).has_receiver(item);
            let on_self = syntax.is_word(name.wrapping_sub(2), "self");
            let mut found =
                if on_self { self.associated(own_type(), word, file) } else { Vec::new() };
            if found.is_empty() {
                found = self.anywhere(kind, word, file);
            }
            found.retain(is_method);
            return found;
        }
        let start = syntax.path_start(name);
        let qualifier = (start < name).then(|| syntax.text(name - 3));
        match qualifier {
            Some("Self") => self.associated(own_type(), word, file),
            Some(owner) if owner.starts_with(char::is_uppercase) || owner == ">" => {
                self.associated(owner, word, file)
            }
            _ if self.is_external(file, syntax.text(start)) && start < name => Vec::new(),
            _ => self.free(kind, word, qualifier, (file, name)).into_iter().collect(),
        }
    }

    /// The functions of this name in the impls of the type `owner`. Those in `file` hide the rest.
    pub fn associated(&self, owner: &str, name: &str, file: usize) -> Vec<Declared<'a>> {
        let is_owned = |found: &Declared<'a>| {
            self.owner(found).is_some_and(|item| {
                item.kind == ItemKind::Impl && self.syntax(found.0).is_word(item.name, owner)
            })
        };
        let own: Vec<_> = self.in_file(ItemKind::Function, name, file).filter(is_owned).collect();
        if !own.is_empty() || self.places(ItemKind::Struct, owner).len() > 1 {
            return own;
        }
        let home = self.places(ItemKind::Struct, owner).first().map_or(file, |place| place.0);
        let mut found: Vec<_> =
            self.in_file(ItemKind::Function, name, home).filter(is_owned).collect();
        if found.is_empty() {
            found = self.anywhere(ItemKind::Function, name, file);
            found.retain(is_owned);
        }
        found
    }

    /// The one item outside any impl that a name can mean.
    fn free(
        &self,
        kind: ItemKind,
        name: &str,
        qualifier: Option<&str>,
        (file, at): (usize, usize),
    ) -> Option<Declared<'a>> {
        let here = self.syntax(file);
        let is_reachable =
            |found: &Declared<'a>| self.owner(found).is_none_or(|it| it.kind == ItemKind::Module);
        if qualifier.is_none() {
            let is_visible = |found: &Declared<'a>| {
                self.owner(found)
                    .is_none_or(|it| it.kind != ItemKind::Impl && it.tokens.contains(&at))
            };
            let visible: Vec<_> = self.in_file(kind, name, file).filter(is_visible).collect();
            if let Some(innermost) = visible.iter().map(|(_, item)| item.parent).max() {
                return only(visible.into_iter().filter(|(_, item)| item.parent == innermost));
            }
        }
        let mut found = self.anywhere(kind, name, file);
        found.retain(is_reachable);
        found.first()?;
        // The modules that the path, or else a `use`, names on the way to it.
        let mut route: Vec<&str> = qualifier.into_iter().collect();
        for mention in here.mentions(name, 0..at).filter(|_| qualifier.is_none()) {
            if matches!(here.text(mention.wrapping_sub(1)), "as" | "type" | "enum") {
                return None;
            }
            let import = here.import_path(mention);
            if import.last().is_some_and(|root| self.is_external(file, root)) {
                return None;
            }
            route.extend(import);
        }
        let is_on_route = |found: &Declared<'a>| {
            let module = match self.owner(found) {
                Some(module) => self.syntax(found.0).text(module.name),
                None => module_name(&self.syntax(found.0).source.path),
            };
            route.contains(&module)
        };
        only(found.iter().copied()).or_else(|| only(found.iter().copied().filter(is_on_route)))
    }

    /// The tokens, each with its file, that certainly name `constant` of `file`.
    pub fn uses_of(&self, file: usize, constant: &Item) -> Vec<(usize, usize)> {
        const MAX_USES: usize = 64;
        let name = self.syntax(file).text(constant.name);
        let index = self.arguments.get_or_init(|| {
            self.index("(", |rest| {
                let path = rest.trim_start().trim_start_matches('&');
                let is_path = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == ':';
                let path = &path[..path.find(|c| !is_path(c))?];
                let name = path.rsplit(':').next()?;
                let is_capitals = name.starts_with(|c: char| c.is_ascii_uppercase())
                    && !name.contains(|c: char| c.is_ascii_lowercase());
                is_capitals.then_some(name)
            })
        });
        let places = index.get(name).map_or(&[][..], Vec::as_slice);
        let places = if places.len() > MAX_USES { within(places, file) } else { places };
        let tokens = places
            .iter()
            .take(MAX_USES)
            .map(|&(file, offset)| (file, self.syntax(file).token_at(offset)));
        let is_meant = |&(user, at): &(usize, usize)| {
            let syntax = self.syntax(user);
            let qualifier = syntax.ident(at.wrapping_sub(3)).filter(|_| syntax.path_start(at) < at);
            let meant = || self.project.code.item(ItemKind::Constant, name, qualifier, user, at);
            syntax.is_word(at, name)
                && meant().is_some_and(|(_, item)| std::ptr::eq(item, constant))
        };
        tokens.filter(is_meant).collect()
    }

    fn syntax(&self, file: usize) -> &'a Syntax {
        self.project.code.files[file].syntax()
    }

    fn owner(&self, &(file, item): &Declared<'a>) -> Option<&'a Item> {
        item.parent.map(|parent| &self.syntax(file).items[parent])
    }

    /// Whether `root` is a crate from outside the workspace.
    fn is_external(&self, file: usize, root: &str) -> bool {
        let packages = &self.project.workspace.packages;
        let is_root = |name: &str| name.len() == root.len() && name.replace('-', "_") == root;
        let package = self.project.code.files[file].package;
        matches!(root, "std" | "core" | "alloc")
            || (package
                .is_some_and(|own| packages[own].dependencies.iter().any(|name| is_root(name)))
                && !packages.iter().any(|member| is_root(&member.name)))
    }

    fn in_file(
        &self,
        kind: ItemKind,
        name: &str,
        file: usize,
    ) -> impl Iterator<Item = Declared<'a>> {
        let places = within(self.places(kind, name), file);
        places.iter().take(MAX_NAMESAKES).filter_map(|place| self.item_at(place))
    }

    /// The items of this name that code in `file` could reach; none where there are too many.
    fn anywhere(&self, kind: ItemKind, name: &str, file: usize) -> Vec<Declared<'a>> {
        let (files, places) = (&self.project.code.files, self.places(kind, name));
        let is_linked =
            |&&(other, _): &&(usize, usize)| match (files[file].package, files[other].package) {
                (Some(own), Some(other)) => self.closures[own].contains(&other),
                (own, other) => own == other,
            };
        let places = if places.len() > MAX_NAMESAKES { &[] } else { places };
        places.iter().filter(is_linked).filter_map(|place| self.item_at(place)).collect()
    }

    fn item_at(&self, &(file, offset): &(usize, usize)) -> Option<Declared<'a>> {
        let syntax = self.syntax(file);
        let name = syntax.token_at(offset);
        let item = syntax.items_around(name).next()?;
        (item.name == name && syntax.span(name).start == offset).then_some((file, item))
    }

    fn places(&self, kind: ItemKind, name: &str) -> &[(usize, usize)] {
        let (index, keyword) = match kind {
            ItemKind::Struct => (&self.structs, "struct "),
            _ => (&self.functions, "fn "),
        };
        let index = index.get_or_init(|| self.index(keyword, |rest| Some(leading_name(rest))));
        index.get(name).map_or(&[], Vec::as_slice)
    }

    /// Indexes the name, a part of the text, that `name_in` finds after each `marker`.
    fn index(&self, marker: &str, name_in: fn(&'a str) -> Option<&'a str>) -> Index<'a> {
        let (mut index, finder) = (Index::default(), memmem::Finder::new(marker));
        for (number, file) in
            self.project.code.files.iter().enumerate().filter(|(_, file)| file.is_compiled)
        {
            let text = file.source.text.as_str();
            for name in finder
                .find_iter(text.as_bytes())
                .filter_map(|at| name_in(&text[at + marker.len()..]))
            {
                index
                    .entry(name)
                    .or_default()
                    .push((number, name.as_ptr().addr() - text.as_ptr().addr()));
            }
        }
        index
    }
}

impl Syntax {
    /// If the token `at` ends a path in a `use`, the names before it, nearest first.
    fn import_path(&self, at: usize) -> Vec<&str> {
        let mut names = Vec::new();
        for mut part in std::iter::once(at).chain(self.ancestors(at)) {
            while self.is_pair(part.wrapping_sub(2), b"::")
                && self.ident(part.wrapping_sub(3)).is_some()
            {
                part -= 3;
                names.push(self.text(part));
            }
            if self.is_word(part.wrapping_sub(1), "use") {
                return names;
            }
        }
        Vec::new()
    }
}

fn within(places: &[(usize, usize)], file: usize) -> &[(usize, usize)] {
    let from = &places[places.partition_point(|place| place.0 < file)..];
    &from[..from.partition_point(|place| place.0 == file)]
}

fn only<T>(mut values: impl Iterator<Item = T>) -> Option<T> {
    values.next().filter(|_| values.next().is_none())
}
