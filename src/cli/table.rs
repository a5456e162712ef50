//! Text in aligned columns.

pub struct Table {
    /// For each column, `<` to align it left or `>` to align it right, as any further ones are.
    alignment: &'static str,
    rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(alignment: &'static str) -> Self {
        Self { alignment, rows: Vec::new() }
    }

    pub fn headed<const N: usize>(alignment: &'static str, header: [&str; N]) -> Self {
        Self { alignment, rows: vec![header.map(String::from).into()] }
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }
}

impl std::fmt::Display for Table {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let width =
            |column| self.rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.chars().count()).max();
        let widths: Vec<_> = (0..).map_while(width).collect();
        for row in &self.rows {
            let cells = row.iter().zip(&widths).zip(self.alignment.chars().chain(std::iter::repeat('>')));
            let padded = cells.map(
                |((cell, &width), side)| {
                    if side == '<' { format!("  {cell:<width$}") } else { format!("  {cell:>width$}") }
                },
            );
            writeln!(f, "{}", padded.collect::<String>().trim_end())?;
        }
        Ok(())
    }
}
