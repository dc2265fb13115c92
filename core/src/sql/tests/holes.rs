//! What stands in the place of each kind of hole.

use crate::model::Dialect;

#[test]
fn the_rest_of_a_statement_with_holes_is_read() {
    for dialect in Dialect::SQL {
        super::assert_reads(dialect, CASES);
    }
}

const CASES: &str = "
    SELECT § FROM t
    SELECT a § FROM t ==> SELECT a, § FROM t
    SELECT * § FROM t ==> SELECT *, § FROM t
    SELECT a, §, b FROM t
    SELECT § a, b FROM t ==> SELECT §, § AS a, b FROM t
    SELECT §, a FROM t
    SELECT § t.a FROM t ==> SELECT §, t.a FROM t
    SELECT a FROM §
    SELECT a FROM t_§ x
    SELECT a FROM § § ==> SELECT a FROM § CROSS JOIN §
    SELECT a FROM § x WHERE x.a = 1
    SELECT a FROM t WHERE a § 1 ==> SELECT a FROM t WHERE a <#%> 1
    SELECT a FROM t WHERE a = 1 § ==> SELECT a FROM t WHERE a = 1
    SELECT a FROM t WHERE a = 1§ ORDER BY a ==> SELECT a FROM t WHERE a = 1 ORDER BY a
    SELECT a FROM t WHERE § a = 1 ==> SELECT a FROM t WHERE § AND a = 1
    SELECT a FROM t § WHERE a = 1 ==> SELECT a FROM t CROSS JOIN § WHERE a = 1
    SELECT a FROM t x § ORDER BY a § ==> SELECT a FROM t x CROSS JOIN § ORDER BY a
    SELECT a FROM t x§ ORDER BY a DESC§ ==> SELECT a FROM t x CROSS JOIN § ORDER BY a DESC
    INSERT INTO t (a) § JOIN u ON b WHERE c ==> INSERT INTO t (a) VALUES (§)
    WITH c AS (SELECT a FROM t WHERE b IN (§ SELECT a FROM c ==> WITH c AS (SELECT a FROM t WHERE b IN (§)), § AS (SELECT §) SELECT § FROM §
    UPDATE t SET § WHERE a = 1 ==> UPDATE t SET § = § WHERE a = 1
    UPDATE t SET a = 1 § WHERE b = 2 ==> UPDATE t SET a = 1, § = § WHERE b = 2
    UPDATE t SET § = 1, § b = 2 ==> UPDATE t SET § = 1, § = §, b = 2
    UPDATE t SET a = 1, § ==> UPDATE t SET a = 1, § = §
    UPDATE t SET a = o.b § WHERE a = 1 ==> UPDATE t SET a = o.b, § = § FROM § WHERE a = 1
    UPDATE § t SET a = 1
    UPDATE t § SET a = 1
    UPDATE t § ==> UPDATE t SET § = §
    UPDATE t SET § ==> UPDATE t SET § = §
    INSERT INTO t (a) VALUES § ==> INSERT INTO t (a) VALUES (§)
    INSERT § INTO t (a) VALUES (1) ==> INSERT INTO t (a) VALUES (1)
    INSERT OR § INTO t (a) VALUES (1) ==> INSERT INTO t (a) VALUES (1)
    INSERT INTO t (a, b §) VALUES (1, 2 §) ==> INSERT INTO t (a, b, §) VALUES (1, 2, §)
    INSERT INTO t (a, b) § ==> INSERT INTO t (a, b) VALUES (§)
    INSERT INTO t § ==> INSERT INTO t VALUES (§)
    INSERT INTO t (a) VALUES (1), § ==> INSERT INTO t (a) VALUES (1), (§)
    INSERT INTO t (a) VALUES (1) § RETURNING a § ==> INSERT INTO t (a) VALUES (1) RETURNING a, §
    INSERT INTO t (a, § ==> INSERT INTO t (a, §) VALUES (§)
    INSERT INTO t (a) VALUES § ON CONFLICT (a) DO UPDATE SET § ==> INSERT INTO t (a) VALUES (§) ON CONFLICT(a) DO UPDATE SET § = §
    INSERT INTO t (a) VALUES (1) ON CONFLICT § DO § ==> INSERT INTO t (a) VALUES (1) ON CONFLICT DO NOTHING
    INSERT INTO t (a) VALUES (1) ON CONFLICT (a) § ==> INSERT INTO t (a) VALUES (1) ON CONFLICT(a) DO NOTHING
    INSERT INTO t (a) § ON CONFLICT DO NOTHING ==> INSERT INTO t (a) VALUES (§) ON CONFLICT DO NOTHING
    INSERT INTO § (§) VALUES (§)
    § INTO t (a) VALUES (1) ==> INSERT INTO t (a) VALUES (1)
    SELECT a FROM t WHERE a = $§ AND b = ?§ ==> SELECT a FROM t WHERE a = § AND b = §
    SELECT a FROM t WHERE a IN (§)
    SELECT a FROM t WHERE a IN § ==> SELECT a FROM t WHERE a IN (§)
    SELECT a FROM t WHERE id IN (§ ==> SELECT a FROM t WHERE id IN (§)
    SELECT a FROM t WHERE a § (1, 2) ==> SELECT a FROM t WHERE a <#%> (1, 2)
    SELECT a FROM t WHERE a § IN (1) ==> SELECT a FROM t WHERE a IN (1)
    SELECT a FROM t § § § ==> SELECT a FROM t CROSS JOIN §
    SELECT a FROM t WHERE 1 = 1 § § LIMIT § § ==> SELECT a FROM t WHERE 1 = 1 LIMIT §
    § SELECT a FROM c ==> WITH § AS (SELECT §) SELECT a FROM c
    WITH § SELECT a FROM c ==> WITH § AS (SELECT §) SELECT a FROM c
    WITH § ==> WITH § AS (SELECT §) SELECT § FROM §
    WITH c AS (§) SELECT a FROM c ==> WITH c AS (SELECT § FROM §) SELECT a FROM c
    WITH c AS (SELECT 1) § SELECT 1 ==> WITH c AS (SELECT 1), § AS (SELECT §) SELECT 1
    WITH c AS (SELECT 1) § ==> WITH c AS (SELECT 1), § AS (SELECT §) SELECT § FROM §
    WITH c AS (SELECT a FROM t WHERE § ==> WITH c AS (SELECT a FROM t WHERE §), § AS (SELECT §) SELECT § FROM §
    § FROM t WHERE a = 1 ==> SELECT § FROM t WHERE a = 1
    SELECT § ==> SELECT § FROM §
    SELECT a, b § ==> SELECT a, b, § FROM §
    SELECT a FROM (§) x ==> SELECT a FROM (SELECT § FROM §) x
    SELECT EXISTS (§) ==> SELECT EXISTS (SELECT § FROM §)
    SELECT count(*) FROM (SELECT a FROM t §) x ==> SELECT count(*) FROM (SELECT a FROM t CROSS JOIN §) x
    SELECT a, max(§ ==> SELECT a, max(§), § FROM §
    SELECT a FROM t UNION § ==> SELECT a FROM t UNION SELECT § FROM §
    SELECT a FROM t § SELECT b FROM u ==> SELECT a FROM t UNION SELECT b FROM u
    SELECT a FROM t § JOIN u ON t.a = u.a § ==> SELECT a FROM t CROSS JOIN § JOIN u ON t.a = u.a CROSS JOIN §
    SELECT a FROM t JOIN u ON t.a = u.a § WHERE § ==> SELECT a FROM t JOIN u ON t.a = u.a CROSS JOIN § WHERE §
    SELECT a FROM t JOIN u § WHERE a ==> SELECT a FROM t JOIN u CROSS JOIN § WHERE a
    SELECT a FROM t ORDER BY § § NULLS §, b § ==> SELECT a FROM t ORDER BY § NULLS LAST, b
    DELETE FROM t § ==> DELETE FROM t USING §
    DELETE FROM t WHERE § RETURNING §
    SELECT a FROM t WHERE a IS § NULL ==> SELECT a FROM t WHERE a IS NULL
    SELECT a FROM t WHERE a IS § ==> SELECT a FROM t WHERE a IS NULL
    SELECT a FROM t WHERE (a = 1 §) AND b LIKE '%§%' ==> SELECT a FROM t WHERE (a = 1) AND b LIKE '%§%'
    SELECT CASE § ELSE 0 END FROM t ==> SELECT CASE WHEN § THEN § ELSE 0 END FROM t
    SELECT CASE WHEN a THEN 1 § END FROM t ==> SELECT CASE WHEN a THEN 1 END FROM t
    SELECT CASE WHEN a THEN § ==> SELECT CASE WHEN a THEN § END, § FROM §
    SELECT a FROM t § a = 1 ==> SELECT a FROM t CROSS JOIN § WHERE a = 1
    SELECT a FROM t § AND a = 1 ==> SELECT a FROM t CROSS JOIN § WHERE § AND a = 1
    SELECT a FROM t WHERE§ ==> SELECT a FROM t WHERE §
    SELECT a::§ FROM t
    SELECT count(§ a) FROM t ==> SELECT count(§ AND a) FROM t
    SELECT a FROM t WHERE a = 1 § b = 2 ==> SELECT a FROM t WHERE a = 1 <#%> b = 2
    SELECT a FROM t FOR UPDATE § ==> SELECT a FROM t FOR UPDATE
    SELECT a FROM t WHERE a = ANY(§) LIMIT 1 § ==> SELECT a FROM t WHERE a = ANY(§) LIMIT 1
    SELECT a FROM §.t
    SELECT §.a FROM t
    SELECT a FROM t §, u ==> SELECT a FROM t CROSS JOIN §, u
    SELECT row_number() OVER (§) FROM t
    SELECT a FROM t WHERE a BETWEEN § ==> SELECT a FROM t WHERE a BETWEEN § AND §
    SELECT a FROM t WHERE § (a = 1 OR b = 2) ==> SELECT a FROM t WHERE §(a = 1 OR b = 2)
    SELECT a FROM t WHERE NOT § AND § NOT a ==> SELECT a FROM t WHERE NOT § AND § AND NOT a
    SELECT a FROM t JOIN u ON §
    SELECT a FROM t § u ON a = b ==> SELECT a FROM t JOIN u ON a = b
    SELECT a FROM t § x WHERE x.a = 1 ==> SELECT a FROM t CROSS JOIN § x WHERE x.a = 1
    SELECT a, § AS b FROM t
    SELECT a FROM t ORDER BY a § b ==> SELECT a FROM t ORDER BY a <#%> b
    SELECT a FROM t LIMIT § OFFSET §
    SELECT a FROM t WHERE a = 1 AND §b = 2
    SELECT sum(a) § AS x FROM t ==> SELECT sum(a), § AS x FROM t
    SELECT a, b§ FROM t
    SELECT a FROM t WHERE a = §§
";
