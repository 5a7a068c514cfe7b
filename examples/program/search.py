queue = list(range(150_000))
total = 0
while queue:
    total += queue.pop(0)
print(total)
