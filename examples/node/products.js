// Reads `get ID` and `rename ID NAME` from standard input, and answers each with a line of JSON.
import { createInterface } from 'node:readline';
import pg from 'pg';
import { Cache } from './cache.js';

const { DATABASE_URL, REDIS_URL } = process.env;
if (!DATABASE_URL || !REDIS_URL) {
  console.error('Set DATABASE_URL and REDIS_URL to those of the relay.');
  process.exit(2);
}

const pool = new pg.Pool({ connectionString: DATABASE_URL });
const products = new Cache('product', findProduct, { redisUrl: REDIS_URL });

async function findProduct(id) {
  const { rows } = await pool.query('SELECT name FROM product WHERE id = $1', [id]);
  return rows[0] ?? null;
}

async function rename(id, name) {
  const transaction = await pool.connect();
  try {
    await transaction.query('BEGIN');
    await transaction.query('UPDATE product SET name = $2 WHERE id = $1', [id, name]);
    await products.evict(transaction, id);
    await transaction.query('COMMIT');
  } catch (error) {
    await transaction.query('ROLLBACK');
    throw error;
  } finally {
    transaction.release();
  }
  await products.evictNow(id);
  return { renamed: true };
}

async function answer(line) {
  // One spelling for each id: product:042 would be a key that nothing evicts.
  const [, command, id, name] = /^(get|rename) (0|[1-9]\d*)(?: (.+))?$/.exec(line) ?? [];
  if (command === 'get' && !name) return products.get(id);
  if (command === 'rename' && name) return rename(id, name);
  throw new Error('Type "get ID" or "rename ID NAME".');
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await answer(line).catch((error) => ({ error: error.message }))));
}
products.close();
await pool.end();
