chain = [40]
c = await tools.get_customer(id=40)
while c["referredBy"] is not None:
    if c["referredBy"] in chain:
        raise RuntimeError(f"Referral cycle: {chain}")
    c = await tools.get_customer(id=c["referredBy"])
    chain.append(c["id"])
print(" -> ".join(map(str, chain)))
print(c["id"])
