//! DDL that DO blocks and routines run.

use super::{assert_tables, removals, replayed};
use crate::model::Dialect::{Mysql, Postgres};

const TABLES: &str = "CREATE TABLE t (a int); CREATE TABLE u (a int);";

#[track_caller]
fn assert_block(block: &str, expected: &str) {
    assert_tables(Postgres, &format!("{TABLES} DO $$ {block} $$"), expected);
}

#[test]
fn plain_ddl_runs_under_guards_and_handlers_and_keeps_its_line() {
    let block = "DO $b$ <<l>> DECLARE n int := 0; BEGIN
        IF n = 0 THEN ALTER TABLE t DROP a; END IF;
        BEGIN CREATE TABLE u (b int); EXCEPTION WHEN duplicate_table THEN ALTER TABLE u ADD c int; END;
    END $b$";
    assert_tables(Postgres, &format!("{TABLES} {block}"), "t() u(a int4?, c int4?)");
    assert_eq!(removals(&replayed(Postgres, &format!("{TABLES} {block}"))), ["t.a>@2"]);
}

#[test]
fn a_guard_that_asks_the_catalog_is_answered() {
    assert_block(
        "BEGIN
         IF EXISTS (SELECT 1 FROM information_schema.columns WHERE table_name = 't' AND column_name = 'old') THEN
            ALTER TABLE t DROP a;
         ELSIF to_regclass('public.u') IS NOT NULL THEN ALTER TABLE u ADD b int;
         ELSE DROP TABLE u; END IF; END",
        "t(a int4?) u(a int4?, b int4?)",
    );
}

#[test]
fn loops_over_constants_are_unrolled() {
    let loops = [
        "FOREACH n IN ARRAY names LOOP EXECUTE format('ALTER TABLE %I ADD %2$s int', n, 'b'); END LOOP",
        "FOR n IN SELECT unnest(names) LOOP EXECUTE 'ALTER TABLE ' || quote_ident(n) || ' ADD b int'; END LOOP",
        "FOR r IN SELECT * FROM (VALUES ('t', 'b'), ('u', 'b')) v (x, y) LOOP
            n := concat('ALTER TABLE ', r.x, ' ADD ', r.y, ' int'); EXECUTE n; END LOOP",
    ];
    for body in loops {
        let block =
            format!("DECLARE names text[] := ARRAY['t', 'u']; n text; r record; BEGIN {body}; END");
        assert_block(&block, "t(a int4?, b int4?) u(a int4?, b int4?)");
    }
}

#[test]
fn what_is_only_known_at_run_time_is_narrowly_uncertain() {
    let over_tables =
        |ddl| format!("BEGIN FOR r IN SELECT * FROM pg_tables LOOP EXECUTE {ddl}; END LOOP; END");
    assert_block(
        &over_tables("format('ALTER TABLE %I ADD b int', r.tablename)"),
        "t(a int4?, ~b) u(a int4?, ~b)",
    );
    assert_block(
        &over_tables("format('ALTER TABLE t DROP CONSTRAINT %I', r.x)"),
        "t(a int4?) u(a int4?)",
    );
    assert_block(
        &over_tables("format('CREATE TABLE %I PARTITION OF t DEFAULT', r.x)"),
        "t(a int4?) u(a int4?)",
    );
    assert_block(&over_tables("r.x"), "t(a int4?, ~*) u(a int4?, ~*) ~*");
}

#[test]
fn a_routine_runs_its_ddl_when_it_is_called_and_only_then() {
    let routines = "CREATE PROCEDURE stamp(tbl regclass, col text DEFAULT 'at') LANGUAGE plpgsql AS $$
            BEGIN EXECUTE format('ALTER TABLE %s ADD COLUMN %I date NOT NULL', tbl, col); END $$;
        CREATE FUNCTION again(text) RETURNS void AS 'BEGIN CALL stamp($1, col => ''up''); PERFORM again($1); END' LANGUAGE plpgsql;";
    assert_tables(Postgres, &format!("{TABLES} {routines}"), "t(a int4?) u(a int4?)");
    assert_tables(
        Postgres,
        &format!("{TABLES} {routines} CALL stamp('\"t\"'); SELECT again('u')"),
        "t(a int4?, at date) u(a int4?, up date)",
    );
}

#[test]
fn mysql_prepares_ddl_from_variables_and_procedures() {
    let script = "SET @s = (SELECT IF((SELECT count(*) FROM x) > 0, 'SELECT 1', 'ALTER TABLE t ADD b int'));
        PREPARE s FROM @s; EXECUTE s;
        CREATE PROCEDURE p(IN n varchar(9)) BEGIN DECLARE k int DEFAULT 0;
            IF k = 0 THEN SET @q = CONCAT('ALTER TABLE u ADD ', n, ' int'); PREPARE s FROM @q; EXECUTE s; END IF; END;
        CALL p('c')";
    assert_tables(Mysql, &format!("{TABLES} {script}"), "t(a int?, b int?) u(a int?, c int?)");
}
