//! ISO weeks, which name the reports.

use std::fmt;
use std::str::FromStr;

use jiff::ZonedDateTime;
use jiff::civil::{ISOWeekDate, Weekday};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Week(ISOWeekDate);

impl Week {
    /// In the machine's time zone.
    pub fn now() -> Self {
        Self(ZonedDateTime::now().iso_week_date())
    }
}

impl FromStr for Week {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digits = |part: &str, length| {
            part.len() == length && part.bytes().all(|byte| byte.is_ascii_digit())
        };
        let parts = text
            .split_once("-W")
            .or_else(|| text.split_once("-w"))
            .filter(|(year, week)| digits(year, 4) && digits(week, 2));
        let numbers = parts.and_then(|(year, week)| year.parse().ok().zip(week.parse().ok()));
        let (year, week) = numbers.ok_or("expected YYYY-WNN, such as 2026-W07")?;
        ISOWeekDate::new(year, week, Weekday::Monday)
            .map(Self)
            .map_err(|_| format!("{year} has no week {week}"))
    }
}

impl fmt::Display for Week {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-W{:02}", self.0.year(), self.0.week())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_days_of_a_year_may_be_in_the_last_week_of_the_one_before() {
        assert_eq!(Week(jiff::civil::date(2027, 1, 2).iso_week_date()).to_string(), "2026-W53");
        assert_eq!("2025-W53".parse::<Week>(), Err("2025 has no week 53".to_owned()));
    }
}
