-- Turns a template into the source of a tracker. Text from a user enters it only through
-- quote_ident, quote_literal and their equivalents in format.

-- The name of the function that spells a column's values. A domain has that of its base type.
CREATE FUNCTION unstale.output_function(tbl regclass, column_name text)
RETURNS text LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  outputs jsonb := (
    SELECT coalesce(jsonb_object_agg(attname, proname), '{}')
    FROM pg_attribute JOIN pg_type y ON y.oid = atttypid JOIN pg_proc p ON p.oid = typoutput
    WHERE attrelid = tbl AND attnum > 0 AND attgenerated <> 'v');
BEGIN
  IF outputs ->> column_name IS NULL THEN
    RAISE undefined_column USING MESSAGE = format('%s has no stored column %L. Its columns are: %s',
      tbl, column_name, (SELECT string_agg(name, ', ' ORDER BY name) FROM jsonb_object_keys(outputs) name));
  END IF;
  RETURN outputs ->> column_name;
END $$;

-- Turns "user:{id}" into an SQL expression over the row "old" or "new", and into the pattern that
-- sweeps all its keys. Values are spelled by concat, never by a cast: a cast may be a user's
-- function, and a tracker runs with its owner's rights.
CREATE FUNCTION unstale.compile_template(
  tbl regclass, template text, row_name text, OUT expression text, OUT pattern text, OUT columns text[]
) LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  token       text;
  column_name text;
  output      text;
  literal     text := '';
  parts       text[] := '{}';
  fields      text[] := '{}';
BEGIN
  IF octet_length(template) > 1000 THEN
    RAISE program_limit_exceeded USING MESSAGE = 'a template must not exceed 1000 bytes';
  END IF;
  pattern := '';
  columns := '{}';
  FOR token IN
    SELECT m[1] FROM regexp_matches(template, '[{][{]|[}][}]|[{]"(?:[^"]|"")+"[}]|[{][^{}]+[}]|[^{}]+|.', 'g') m
  LOOP
    IF token IN ('{', '}') THEN
      RAISE invalid_parameter_value USING MESSAGE = format(
        'template %L has a stray %s. Write {column} for a value, and {{ or }} for a brace', template, token);
    ELSIF token = '{{' OR left(token, 1) <> '{' THEN
      literal := literal || CASE WHEN token IN ('{{', '}}') THEN left(token, 1) ELSE token END;
      pattern := pattern || token;
      CONTINUE;
    END IF;
    column_name := coalesce(replace(substring(token FROM '^."(.+)".$'), '""', '"'), right(left(token, -1), -1));
    output := unstale.output_function(tbl, column_name);
    columns := columns || column_name;
    fields := fields || format('%s.%I', row_name, column_name);
    parts := parts || quote_literal(nullif(literal, '')) || format(CASE output
      WHEN 'boolout' THEN $b$CASE concat(%s) WHEN 't' THEN 'true' ELSE 'false' END$b$
      WHEN 'bpcharout' THEN 'rtrim(concat(%s))'
      ELSE '%s' END, fields[cardinality(fields)]);
    literal := '';
    pattern := pattern || CASE WHEN unstale.may_hold_colon(output::name) THEN '{*}' ELSE '{}' END;
  END LOOP;
  IF cardinality(columns) > 10 THEN
    RAISE program_limit_exceeded USING MESSAGE = 'a template must not have more than 10 placeholders';
  END IF;
  expression := format('(CASE WHEN num_nulls(%s) = 0 THEN concat(%s) END COLLATE "C")',
    coalesce(nullif(array_to_string(fields, ', '), ''), 'true'),
    array_to_string(parts || quote_literal(nullif(literal, '')), ', '));
END $$;

-- A pattern that covers a key which the outbox would refuse.
CREATE FUNCTION unstale.covering_pattern(cache_key text, whole_template text)
RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  head text := left(cache_key, 8000);
BEGIN
  RETURN CASE WHEN unstale.is_unicode(head) THEN replace(replace(head, '{', '{{'), '}', '}}') || '{*}'
    ELSE whole_template END;
END $$;

-- The source of a tracker.
CREATE FUNCTION unstale.compile_tracker(
  tbl regclass, template text, kind text, when_changed text[], bloom text, bloom_item text
) RETURNS text LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET quote_all_identifiers = off AS $compile$
DECLARE
  key_template text := CASE kind WHEN 'tag' THEN 'unstale:tag:' ELSE '' END || template;
  op           text := CASE kind WHEN 'prefix' THEN 'evict_prefix' ELSE 'evict' END;
  old_key      record := unstale.compile_template(tbl, key_template, 'old');
  new_key      record := unstale.compile_template(tbl, key_template, 'new');
  pattern      text := new_key.pattern || CASE kind WHEN 'prefix' THEN '{*}' ELSE '' END;
  item         text := coalesce(bloom_item, CASE WHEN bloom IS NOT NULL AND cardinality(new_key.columns) = 1
    THEN format('{%I}', new_key.columns[1]) END);
  old_item     record := unstale.compile_template(tbl, coalesce(item, '-'), 'old');
  new_item     record := unstale.compile_template(tbl, coalesce(item, '-'), 'new');
  columns      text[] := ARRAY(SELECT DISTINCT unnest(new_key.columns || new_item.columns || when_changed) ORDER BY 1);
  outputs      jsonb := (SELECT jsonb_object_agg(coalesce(c, ''), unstale.output_function(tbl, c)) FROM unnest(columns) c);
  -- Rows are compared as text, because not every type has an equality operator.
  old_image    text := format('concat(ROW(%s))', (SELECT string_agg('old.' || quote_ident(c), ', ') FROM unnest(columns) c));
  new_image    text := format('concat(ROW(%s))', (SELECT string_agg('new.' || quote_ident(c), ', ') FROM unnest(columns) c));
  definition   jsonb := (
    SELECT jsonb_build_object('schema', nspname, 'table', relname, 'template', template, 'kind', kind,
      'when_changed', when_changed, 'bloom', bloom, 'bloom_item', item, 'columns', coalesce(outputs, '{}'),
      'sweep', CASE WHEN new_key.columns = '{}' THEN ARRAY[op, replace(replace(key_template, '{{', '{'), '}}', '}')]
        ELSE ARRAY['evict_template', pattern] END)
    FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace WHERE pg_class.oid = tbl);
  -- The statements for one row, for an INSERT or DELETE, and for an UPDATE.
  evict        text[];
  feed         text[];
BEGIN
  IF (bloom IS NULL) <> (item IS NULL) OR (bloom IS NOT NULL AND new_item.columns = '{}') THEN
    RAISE invalid_parameter_value USING MESSAGE =
      $$name the filter and its item, such as bloom => 'products', bloom_item => '{shop}:{id}'$$;
  END IF;

  -- The last condition drops a NULL key, and one that a value has turned into Unstale's own.
  evict := ARRAY(SELECT format($$INSERT INTO unstale.outbox (op, cache_key)
    SELECT DISTINCT ON (key) CASE WHEN unstale.fits(key) THEN %L ELSE 'evict_template' END,
      CASE WHEN unstale.fits(key) THEN key ELSE unstale.covering_pattern(key, %L) END
    FROM (%s) keys (key) WHERE starts_with(key, 'unstale:') = %L;$$, op, pattern, query, kind = 'tag')
  FROM unnest(ARRAY[
    'SELECT unnest(row_keys) COLLATE "C"',
    format('SELECT %s FROM changed new OFFSET 0', new_key.expression),
    format(CASE WHEN when_changed IS NULL
      THEN 'SELECT %s FROM replaced old UNION ALL SELECT %s FROM changed new OFFSET 0'
      -- Both transition tables are in the same order, so a row that did not change makes a pair.
      ELSE 'SELECT key FROM (SELECT row_number() OVER (), %1$s, %3$s FROM replaced old
        UNION ALL SELECT row_number() OVER (), %2$s, %4$s FROM changed new) images (place, key, image)
        GROUP BY place, key, image HAVING count(*) = 1' END,
      old_key.expression, new_key.expression, old_image, new_image)]) query);

  feed := ARRAY(SELECT format($$INSERT INTO unstale.outbox (op, cache_key, value, again)
    SELECT 'bloom_add', %L, item, false FROM (%s) items (item) WHERE unstale.fits(item);$$, bloom, query)
  FROM unnest(ARRAY[
    'SELECT row_item',
    format($$SELECT DISTINCT %s FROM changed new WHERE TG_OP = 'INSERT'$$, new_item.expression),
    format('SELECT %s FROM changed new EXCEPT SELECT %s FROM replaced old',
      new_item.expression, old_item.expression)]) query
  WHERE bloom IS NOT NULL);

  RETURN format($$-- %s
#variable_conflict use_column
DECLARE
  row_keys text[];
  row_item text;
BEGIN
  IF TG_OP = 'TRUNCATE' THEN
    PERFORM unstale.catch_up(%1$L, 'departures');
    RETURN NULL;
  END IF;
  -- Only reads belong in this block: a subtransaction that writes takes a transaction id.
  BEGIN
    IF TG_LEVEL = 'STATEMENT' THEN
      PERFORM %2$s FROM changed new WHERE false;
    ELSIF %3$s OR TG_OP <> 'UPDATE' THEN
      row_keys := ARRAY[%4$s, %5$s];
      row_item := %6$s;
    ELSE
      RETURN NULL;
    END IF;
  EXCEPTION WHEN syntax_error_or_access_rule_violation THEN
    PERFORM unstale.catch_up(%1$L, 'arrivals');
    RETURN NULL;
  END;
  IF TG_LEVEL = 'ROW' THEN
    %7$s
    %8$s
  ELSIF TG_OP <> 'UPDATE' THEN
    %9$s
    %10$s
  ELSE
    %11$s
    %12$s
  END IF;
  RETURN NULL;
END$$,
    definition, new_image, CASE WHEN when_changed IS NULL THEN 'true' ELSE old_image || ' <> ' || new_image END,
    old_key.expression, new_key.expression,
    CASE WHEN bloom IS NULL THEN 'NULL' ELSE format('nullif(%s, %s)', new_item.expression, old_item.expression) END,
    evict[1], feed[1], evict[2], feed[2], evict[3], feed[3]);
END $compile$;

REVOKE ALL ON ALL FUNCTIONS IN SCHEMA unstale FROM PUBLIC;
