//! The choice among the overloads of a built-in function or operator.

use super::analyzer::Analyzer;
use super::signatures::{Nulls, Signature};
use super::value::{Form, Ty, Value, all_null, any_null};
use crate::rules::Rule;

/// The overloads that fit some arguments.
struct Choice {
    best: &'static Signature,
    /// Whether another may be the engine's choice, because an argument's type is unknown.
    rivals: Vec<&'static Signature>,
}

impl<'a> Analyzer<'a> {
    /// A literal or parameter beside a typed operand is first tried as that operand's type.
    pub(super) fn apply_operator(&mut self, name: &str, operands: &[Value<'a>]) -> Value<'a> {
        let overloads = self.rules.signatures.named(name);
        if let [a, b] = operands
            && let Some(ty) = if a.adapts() { &b.ty } else { &a.ty }.as_ref().filter(|it| !it.array)
            && a.adapts() != b.adapts()
            && let kin = (self.rules.types.kin)(&ty.name)
            && let Some(same) =
                overloads.iter().find(|it| it.parameter(0) == kin && it.parameter(1) == kin)
        {
            return self.result_of(&Choice { best: same, rivals: Vec::new() }, operands);
        }
        self.apply(name, operands)
    }

    /// The value of a built-in function or operator; unknown if there is none of that name.
    pub(super) fn apply(&mut self, name: &str, arguments: &[Value<'a>]) -> Value<'a> {
        let overloads = self.rules.signatures.named(name);
        let at = arguments.iter().find_map(|argument| argument.at);
        if let Some(choice) = self.choose(overloads, arguments) {
            return self.result_of(&choice, arguments).or_at(at);
        }
        let is_core = |value: &Value<'a>| {
            value.adapts() || value.ty.as_ref().is_some_and(|ty| self.is_core(ty))
        };
        if overloads.iter().any(|it| it.closed && it.takes(arguments.len()))
            && arguments.iter().all(is_core)
            && self.checks_types()
        {
            let types = arguments
                .iter()
                .map(|it| it.ty.as_ref().map_or("a literal".into(), |ty| format!("`{ty}`")));
            let (name, types) =
                (name.trim_start_matches("prefix"), types.collect::<Vec<_>>().join(" and "));
            self.report(Rule::TypeMismatch, at, format!("`{name}` does not take {types}"));
        }
        Value::default().or_at(at)
    }

    fn choose(&self, overloads: &'static [Signature], arguments: &[Value<'a>]) -> Option<Choice> {
        let fitting =
            overloads.iter().filter(|it| it.takes(arguments.len())).filter_map(|signature| {
                let fits = arguments
                    .iter()
                    .enumerate()
                    .map(|(index, it)| self.fit(it, signature.parameter(index)));
                Some((fits.sum::<Option<usize>>()?, signature))
            });
        // `max_by_key` would take the last of equals.
        let (_, best) = fitting.clone().min_by_key(|&(score, _)| std::cmp::Reverse(score))?;
        let unsure = arguments.iter().any(|it| {
            it.ty.is_none()
                && (!it.adapts() || !self.rules.strict_types && !matches!(it.form, Form::Text(_)))
        });
        let rivals =
            if unsure { fitting.map(|(_, signature)| signature).collect() } else { Vec::new() };
        Some(Choice { best, rivals })
    }

    /// How well an argument fits a parameter, if it does.
    fn fit(&self, argument: &Value<'a>, parameter: &str) -> Option<usize> {
        let types = &self.rules.types;
        let Some(ty) = &argument.ty else {
            let is_text = argument.adapts() && parameter == types.text;
            let converts = self.rules.strict_types || !matches!(argument.form, Form::Text(_));
            return (is_text || converts || matches!(parameter, "any" | "T" | "word"))
                .then_some(usize::from(is_text));
        };
        let (name, wanted) = ((types.kin)(&ty.name), Ty::named(parameter));
        match parameter {
            "any" | "word" | "T" => Some(0),
            "T[]" => ty.array.then_some(4),
            _ if ty.array != wanted.array => None,
            _ if name == wanted.name => Some(4),
            _ => self.widens(name, &wanted.name).then_some(1),
        }
    }

    fn result_of(&mut self, choice: &Choice, arguments: &[Value<'a>]) -> Value<'a> {
        let Choice { best, rivals } = choice;
        let generic = self.generic_type(best, arguments);
        let concrete = |name: &'static str| match name {
            "T" => generic.clone(),
            "T[]" => generic.clone().map(Ty::listed),
            "any" | "word" | "?" => None,
            _ => Some(Ty::named(name)),
        };
        for (index, argument) in arguments.iter().enumerate().filter(|(_, it)| it.adapts()) {
            let parameter = best.parameter(index);
            if rivals.iter().all(|rival| rival.parameter(index) == parameter)
                && let Some(ty) = concrete(parameter)
            {
                self.adapt(argument, &Ty { assumed: ty.assumed || !best.closed, ..ty });
            }
        }
        let assumed = arguments
            .iter()
            .any(|it| it.ty.as_ref().map_or(!matches!(it.form, Form::Text(_)), |ty| ty.assumed));
        let ty = concrete(best.result)
            .filter(|_| rivals.iter().all(|rival| rival.result == best.result));
        let nullables = arguments.iter().map(|argument| argument.nullable);
        let nullable = match best.nulls {
            _ if rivals.iter().any(|rival| rival.nulls != best.nulls) => None,
            Nulls::Strict => any_null(nullables),
            Nulls::First => all_null(nullables),
            Nulls::Never | Nulls::Filled => Some(false),
            Nulls::Maybe => Some(true),
            Nulls::Unknown => None,
        };
        Value::new(ty.map(|ty| Ty { assumed: ty.assumed || assumed, ..ty }), nullable)
    }

    /// What `T` stands for.
    fn generic_type(&mut self, signature: &Signature, arguments: &[Value<'a>]) -> Option<Ty<'a>> {
        let mut members = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            match signature.parameter(index) {
                "T" => members.push(argument.clone()),
                "T[]" if argument.adapts() => {}
                "T[]" => members.push(Value::new(argument.ty.clone().and_then(Ty::element), None)),
                _ => {}
            }
        }
        self.unify(members.iter())
    }
}
