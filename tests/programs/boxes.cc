// A plain C++ program with known allocations.
#include <map>
#include <string>

namespace shop
{

void *volatile seen;

template <typename T> struct Box {
	T items[100];

	__attribute__((noinline)) static Box *make()
	{
		Box *box = new Box;

		seen = box;
		return box;
	}
};

struct alignas(256) Crate {
	char bytes[512];
};

__attribute__((noinline)) void stock(int count)
{
	std::map<int, std::string> shelves;

	for (int i = 0; i < count; i++)
		shelves[i].assign(100, 'x');
}

__attribute__((noinline)) void ship()
{
	seen = new Crate[2];
	delete[] static_cast<Crate *>(seen);
}

} // namespace shop

int main()
{
	shop::stock(5000);
	shop::ship();
	delete shop::Box<char>::make();
	return !shop::Box<int>::make();
}
