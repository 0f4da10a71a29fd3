// Never committed. While the transaction is open, the name's uniqueness makes every other writer wait.
CREATE (:CflpLock {name: $dataset})
