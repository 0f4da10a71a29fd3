// The transactions that hold, or wait for, a dataset's lock. They carry its name as metadata.
SHOW TRANSACTIONS YIELD metaData WHERE metaData.cflp_lock = $dataset RETURN count(*)
