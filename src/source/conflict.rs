//! What Git writes into a file that it cannot merge.

/// The offset of the first conflict's opening marker. All three markers must be there, in order.
pub fn merge_conflict_in(text: &str) -> Option<usize> {
    let starts_line = |at: &usize| *at == 0 || text[..*at].ends_with('\n');
    let start = text.match_indices("<<<<<<< ").map(|(at, _)| at).find(starts_line)?;
    let mut lines = text[start..].lines();
    (lines.any(|line| line == "=======") && lines.any(|line| line.starts_with(">>>>>>> "))).then_some(start)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_conflict_counts() {
        assert_eq!(merge_conflict_in("a\r\n<<<<<<< HEAD\r\nb\r\n=======\r\nc\r\n>>>>>>> other\r\n"), Some(3));
        assert_eq!(merge_conflict_in("Title\n=======\n"), None);
        assert_eq!(merge_conflict_in("  <<<<<<< HEAD\n  =======\n  >>>>>>> other\n"), None);
    }
}
