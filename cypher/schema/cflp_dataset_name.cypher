CREATE CONSTRAINT cflp_dataset_name IF NOT EXISTS FOR (d:CflpDataset) REQUIRE d.name IS UNIQUE
