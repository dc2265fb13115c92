//! Makes queries for `Dataset::sql` that are right, but for slips of name and of grouping.

use super::filters::Generator;

const SHAPES: &str = "SELECT #n, #t AS label FROM #d WHERE #n > 1;
    SELECT * FROM #d WHERE #t LIKE 'a%' ORDER BY #n DESC LIMIT 3;
    SELECT x.#n FROM #d x WHERE x.#t IS NULL;
    SELECT name, count(*) AS n, max(#n) FROM #d GROUP BY name HAVING n > 0 ORDER BY n;
    SELECT #t, median(#n) FROM #d GROUP BY #t;
    SELECT #t AS label, sum(#n) FROM #d GROUP BY label;
    SELECT #t, approx_distinct(#t) AS n FROM #d GROUP BY 1;
    SELECT #n AS renamed FROM #d WHERE renamed > 1;
    SELECT #n + 1 AS renamed FROM #d ORDER BY renamed + 1;
    SELECT DISTINCT #t FROM #d ORDER BY #t;
    SELECT CASE WHEN #n > 1 THEN trim(#t) ELSE substring(#t, 1, 2) END FROM #d;
    SELECT #n, row_number() OVER (PARTITION BY #t ORDER BY #n) AS place FROM #d;
    WITH few AS (SELECT id, name, home FROM #d) SELECT #n FROM few;
    SELECT inner_id FROM (SELECT #n AS inner_id FROM #d) AS s WHERE s.inner_id = 1;
    SELECT a.#n AS x, b.#t AS y FROM #d a JOIN #d b ON a.id = b.#n;
    SELECT #t FROM #d a LEFT JOIN #d b USING (name);
    SELECT #t FROM #d WHERE #n IN (SELECT #n FROM #d);
    SELECT #n FROM #d UNION ALL SELECT #n FROM #d;
    SELECT #n FROM #d UNION SELECT #n, #t FROM #d;
    SELECT unnest(tags) AS tag, #n FROM #d WHERE array_has(tags, #t);
    SELECT #n FROM #d WHERE count(*) > 1";

pub fn query(generator: &mut Generator) -> String {
    let mut parts = generator.pick(SHAPES).split('#');
    let head = parts.next().unwrap().to_owned();
    parts.fold(head, |text, part| {
        let choices = match (&part[..1], generator.one_in(12)) {
            ("d", false) => "dataset; dataset; DATASET; \"dataset\"",
            ("d", true) => "t; datasets; \"Dataset\"",
            ("n", false) => "id; id; ID; small; \"Rank\"; score; home.\"Zip\"; _rowid",
            ("n", true) => "nosuch; Rank; \"ID\"; home.Zip; id.part",
            (_, false) => "name; name; Name; `two words`; \"two words\"; home.city; tags[1]",
            (_, true) => "nam; \"a\"; home.town; other.name",
        };
        text + generator.pick(choices) + &part[1..]
    })
}
