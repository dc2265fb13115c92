//! Makes filters and expressions that are right, but for slips of name, type and syntax.

use std::collections::BTreeSet;

pub struct Generator(pub fastrand::Rng);

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Integer,
    Float,
    Text,
    Bool,
    Bytes,
    Time,
    List,
}

const SORTS: [Sort; 12] = {
    use Sort::*;
    [Integer, Integer, Integer, Float, Float, Text, Text, Text, Bool, Bytes, Time, List]
};

impl Generator {
    pub fn distinct(mut self, count: usize, make: fn(&mut Self) -> String) -> BTreeSet<String> {
        let mut texts = BTreeSet::new();
        while texts.len() < count {
            texts.insert(make(&mut self));
        }
        texts
    }

    /// One of the choices, which `;` parts.
    pub fn pick(&mut self, choices: &'static str) -> &'static str {
        self.0.choice(choices.split(';').collect::<Vec<_>>()).unwrap().trim()
    }

    pub fn one_in(&mut self, count: u32) -> bool {
        self.0.u32(..count) == 0
    }

    pub fn filter(&mut self) -> String {
        let text = self.condition(2);
        self.spoil(text)
    }

    pub fn assignment(&mut self) -> String {
        let targets = [
            ("id", Sort::Integer),
            ("small", Sort::Integer),
            ("score", Sort::Float),
            ("name", Sort::Text),
            ("live", Sort::Bool),
            ("seen", Sort::Time),
        ];
        let (name, sort) = self.0.choice(targets).unwrap();
        let text = if self.one_in(3) { self.literal(sort) } else { self.value(sort, 2) };
        format!("{name} = {}", self.spoil(text))
    }

    /// Now and then drops, repeats or adds a word.
    fn spoil(&mut self, text: String) -> String {
        let mut words: Vec<&str> = text.split(' ').collect();
        let at = self.0.usize(..words.len());
        match self.0.u32(..40) {
            0 => drop(words.remove(at)),
            1 => words.insert(at, words[at]),
            2 => words.insert(at, self.pick("(; ); ,; AND; NOT; '; WHERE")),
            3 => words.push(self.pick(
                "ORDER BY nosuch; LIMIT 1; ORDER BY; id = 1; AS x; UNION SELECT 1; -- why; && live",
            )),
            _ => {}
        }
        words.join(" ")
    }

    fn sort(&mut self, meant: Sort) -> Sort {
        if self.one_in(14) { self.0.choice(SORTS).unwrap() } else { meant }
    }

    fn condition(&mut self, depth: u32) -> String {
        let sort = self.0.choice(SORTS).unwrap();
        let not = self.pick(";;NOT");
        match self.0.u32(if depth == 0 { 6 } else { 0 }..22) {
            0..=3 => format!(
                "{} {} {}",
                self.condition(depth - 1),
                self.pick("AND; OR; and"),
                self.condition(depth - 1)
            ),
            4 => format!("NOT ({})", self.condition(depth - 1)),
            5 => format!("({}) {}", self.condition(depth - 1), self.pick(";IS TRUE; IS NOT FALSE")),
            6..=11 => {
                format!("{} {} {}", self.value(sort, depth), self.operator(), self.literal(sort))
            }
            12 => format!("{} {} {}", self.literal(sort), self.operator(), self.value(sort, depth)),
            13 | 14 => format!(
                "{} {} {}",
                self.value(sort, depth),
                self.operator(),
                self.value(sort, depth)
            ),
            15 | 16 => format!(
                "{} {not} IN ({}, {})",
                self.value(sort, depth),
                self.literal(sort),
                self.literal(sort)
            ),
            17 => format!(
                "{} {not} BETWEEN {} AND {}",
                self.value(sort, depth),
                self.literal(sort),
                self.literal(sort)
            ),
            18 => format!("{} IS {not} NULL", self.value(sort, depth)),
            19 => format!(
                "{} {not} {} {}",
                self.value(Sort::Text, depth),
                self.pick("LIKE; ILIKE"),
                self.literal(Sort::Text)
            ),
            _ => self.value(Sort::Bool, depth.max(1)),
        }
    }

    fn operator(&mut self) -> &'static str {
        if self.one_in(30) {
            return self.pick("~; <=>; ->>; &; ===; = ANY; SIMILAR TO; IS");
        }
        self.pick("=; =; =; ==; !=; <>; <; <=; >; >=; IS DISTINCT FROM")
    }

    fn column(&mut self, sort: Sort) -> &'static str {
        if self.one_in(25) {
            return self.pick("nosuch; nam; `ID`; t.id; home.zip; home.town; home['Town']; name.a; trips[1].town; user; \
                two words; \"name\"; \"id\"; id[1]; home; trips.city; tags[1:2]");
        }
        self.pick(match sort {
            Sort::Integer => "id; id; ID; `id`; small; Rank; rank; home.Zip; home['Zip']; trips[1].Zip; _rowid; _rowaddr",
            Sort::Float => "score; score; price; embedding[1]",
            Sort::Text => "name; name; Name; body; `two words`; `user`; home.city; HOME.city; tags[1]; trips[2].city",
            Sort::Bool => "live",
            Sort::Bytes => "hash",
            Sort::Time => "seen; day",
            Sort::List => "tags",
        })
    }

    fn literal(&mut self, meant: Sort) -> String {
        if self.one_in(40) {
            return self.pick("NULL; NULL; ?; $1; :name; +1; INTERVAL '1 day'; (SELECT 1); N'a'; date 'soon'; uuid 'a'").to_owned();
        }
        let choices = match self.sort(meant) {
            Sort::Integer => "1; 2; 7; 42; 100; -3; 300; 5000000000; 2 + 3; (4)",
            Sort::Float => "1; 20; 1.5; -0.25; 1e3; 100000; CAST(2 AS double)",
            Sort::Text => "'a'; 'it''s'; '%b_'; ''; \"c\"; '12'; 'é'; '2024-05-06'",
            Sort::Bool => "true; FALSE",
            Sort::Bytes => "X'ab'; x'00ff'",
            Sort::Time => {
                "timestamp '2024-05-06 07:08:09'; date '2024-05-06'; timestamp(3) '2024-05-06 07:08:09'; now(); '2024-05-06'"
            }
            Sort::List => "['a', 'b']; make_array('a')",
        };
        self.pick(choices).to_owned()
    }

    fn value(&mut self, meant: Sort, depth: u32) -> String {
        let sort = self.sort(meant);
        if depth == 0 || (!self.one_in(3) && sort != Sort::Bool) {
            return self.column(sort).to_owned();
        }
        let template = self.pick(match sort {
            _ if self.0.clone().u32(..12) == 0 => "CASE WHEN live THEN #i END; trim(#t); substring(#t, 1); nosuch(#i); sum(#i); \
                EXTRACT(year FROM seen); floor(#f); CAST(#i AS varchar); CAST(#i AS text); lower(); length(#t, #t)",
            Sort::Integer => "#i + 1; #i * #i; #i % 7; -#i; (#i); abs(#i); length(#t); strpos(#t, 'a'); array_length(#l); \
                CAST(#f AS int); CAST(#t AS bigint); #i::smallint; #i << 1; coalesce(#i, 0); date_part('year', #w)",
            Sort::Float => "#f * 2; #f + #i; #f / 2.5; sqrt(#f); round(#f); CAST(#i AS double); TRY_CAST(#t AS float)",
            Sort::Text => "lower(#t); UPPER(#t); btrim(#t); left(#t, 2); replace(#t, 'a', 'b'); concat(#t, #i); #t || 'x'; \
                CAST(#i AS string); coalesce(#t, 'a'); split_part(#t, '/', 1)",
            Sort::Bool => "live; NOT live; starts_with(#t, 'a'); contains(#t, 'a'); regexp_like(#t, 'a+'); regexp_match(#t, 'a'); \
                array_has(#l, 'a'); array_has_any(#l, ['a']); is_valid(#i); isnan(#f); #i; #t",
            Sort::Bytes => "hash; CAST(#t AS binary)",
            Sort::Time => "CAST(#w AS date); to_timestamp(#i); CAST(#t AS timestamp)",
            Sort::List => "tags; string_to_array(#t, ',')",
        });
        let mut parts = template.split('#');
        let head = parts.next().unwrap().to_owned();
        parts.fold(head, |text, part| {
            let sort = match &part[..1] {
                "i" => Sort::Integer,
                "f" => Sort::Float,
                "t" => Sort::Text,
                "w" => Sort::Time,
                _ => Sort::List,
            };
            text + &self.value(sort, depth - 1) + &part[1..]
        })
    }
}
