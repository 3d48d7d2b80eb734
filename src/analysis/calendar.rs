//! Dates and times as seconds since 1970, in a world with one time zone.

pub const MINUTE: i64 = 60;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;

/// The days in 400 years, after which the calendar repeats.
const ERA: i64 = 146_097;
/// The days from 1 March of the year 0 to 1970. Years that start in March have their leap day last.
const EPOCH: i64 = 719_468;

const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const MONTHS: &str = "January February March April May June July August September October November December";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Moment(pub i64);

impl Moment {
    /// From the year, month, day, hour, minute and second, of which the last three may be left out.
    pub fn from_parts(parts: &[i64]) -> Option<Self> {
        let &[year @ 1..=9999, month @ 1..=12, day @ 1..=31, ref time @ ..] = parts else { return None };
        let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
        let days = year * 365 + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day - 1 - EPOCH;
        Some(Self(days * DAY + time_of_day(time)?))
    }

    /// Reads the numbers of a text in the order of a `strptime` format's directives.
    pub fn parse(text: &str, format: &str) -> Option<Self> {
        let (mut parts, mut rest) = ([1900, 1, 1, 0, 0, 0], text);
        for directive in format.split('%').skip(1) {
            let index = "YmdHMS".find(directive.chars().next()?)?;
            rest = rest.trim_start_matches(|letter: char| !letter.is_ascii_digit());
            let digits = rest.bytes().take(if index == 0 { 4 } else { 2 }).take_while(u8::is_ascii_digit).count();
            if digits > 0 {
                (parts[index], rest) = (rest[..digits].parse().ok()?, &rest[digits..]);
            }
        }
        Self::from_parts(&parts)
    }

    /// The year, month, day, hour, minute and second.
    pub fn parts(self) -> [i64; 6] {
        let (days, time) = (self.0.div_euclid(DAY) + EPOCH, self.0.rem_euclid(DAY));
        let (era, day) = (days.div_euclid(ERA), days.rem_euclid(ERA));
        let year = (day - day / 1460 + day / 36_524 - day / (ERA - 1)) / 365;
        let day = day - (year * 365 + year / 4 - year / 100);
        let month = (5 * day + 2) / 153;
        let day = day - (153 * month + 2) / 5 + 1;
        let (year, month) = if month < 10 { (year, month + 3) } else { (year + 1, month - 9) };
        [era * 400 + year, month, day, time / HOUR, time % HOUR / MINUTE, time % MINUTE]
    }

    /// Monday is 0.
    pub fn weekday(self) -> i64 {
        (self.0.div_euclid(DAY) + 3).rem_euclid(7)
    }

    /// As `strftime` writes it. `None` for a directive that is not known here.
    pub fn format(self, format: &str) -> Option<String> {
        let [year, month, day, hour, minute, second] = self.parts();
        let (weekday, month_name) = (WEEKDAYS[self.weekday() as usize], || MONTHS.split(' ').nth(month as usize - 1));
        let (mut letters, mut text) = (format.chars(), String::new());
        while let Some(letter) = letters.next() {
            if letter != '%' {
                text.push(letter);
                continue;
            }
            text += &match letters.next()? {
                'Y' => year.to_string(),
                'y' => format!("{:02}", year % 100),
                'm' => format!("{month:02}"),
                'd' => format!("{day:02}"),
                'H' => format!("{hour:02}"),
                'M' => format!("{minute:02}"),
                'S' => format!("{second:02}"),
                'w' => ((self.weekday() + 1) % 7).to_string(),
                'A' => weekday.to_owned(),
                'a' => weekday[..3].to_owned(),
                'B' => month_name()?.to_owned(),
                'b' => month_name()?[..3].to_owned(),
                _ => return None,
            };
        }
        Some(text)
    }
}

/// The seconds since midnight, from the hour, minute and second, or the first of those.
pub fn time_of_day(parts: &[i64]) -> Option<i64> {
    parts.iter().zip([HOUR, MINUTE, 1]).map(|(part, unit)| (0..60).contains(part).then(|| part * unit)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_moment_is_taken_apart_as_it_was_put_together() {
        for parts in [[1970, 1, 1, 0, 0, 0], [2024, 2, 29, 23, 59, 59], [2100, 3, 1, 6, 0, 0], [1, 1, 1, 0, 0, 0]] {
            assert_eq!(Moment::from_parts(&parts).unwrap().parts(), parts);
        }
        assert_eq!(Moment::from_parts(&[2023, 11, 14, 22, 13, 20]), Some(Moment(1_700_000_000)));
        assert_eq!(Moment::from_parts(&[2023, 1, 1, i64::MAX]), None);
    }

    #[test]
    fn texts_are_read_and_written() {
        let moment = Moment::parse("13/08/2027", "%d/%m/%Y").unwrap();
        assert_eq!(moment.format("%a %d %B %y, %H:%M").unwrap(), "Fri 13 August 27, 00:00");
        assert_eq!(Moment::parse("20270813", "%Y-%m-%d %H:%M:%S"), Some(moment));
    }
}
