CREATE TABLE shops (
    id bigserial PRIMARY KEY,
    name text NOT NULL,
    currency char(3) NOT NULL
);

CREATE TABLE charges (
    id bigserial PRIMARY KEY,
    shop_id bigint NOT NULL REFERENCES shops,
    cents integer NOT NULL CHECK (cents > 0),
    processor_ref text NOT NULL,
    created timestamptz NOT NULL DEFAULT now()
);
