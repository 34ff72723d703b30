pages = []

api = []
